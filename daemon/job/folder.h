// A job's files as seen from outside it: where they are, what they show, and the lock that gives them to one runner.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string_view>

#include "primenet/assignment.h"

namespace gimpsd::job {

struct Folders {
  std::filesystem::path state;     // holds work/ and proofs/
  std::filesystem::path residues;  // another place for proof residues, or empty; if relative, within the state folder
};

struct Paths {
  Paths(const primenet::Assignment& assignment, const Folders& folders);

  std::filesystem::path folder;
  std::filesystem::path stage_2;   // of P-1
  std::filesystem::path residues;  // may be the folder itself
  std::filesystem::path proofs;
};

struct InUse : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Creates the folder if need be. The kernel holds the lock, so it ends with the process however that ends.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

// Removes what a killed runner was in the middle of writing.
void remove_partial_files(const Paths& paths);

// Removes the checkpoints and residues, but not the proof. It does nothing to a job that is running, and never throws.
void remove_files(const primenet::Assignment& assignment, const Folders& folders);

// How far the newest checkpoint is, from 0 to 1, going by its name alone.
double saved_fraction(const primenet::Assignment& assignment, const Folders& folders);

// A CERT cannot run until its start value, in byte form, is stored. Storing throws std::invalid_argument for a wrong
// size or zero, and std::filesystem::filesystem_error. A stored value that turns out to be damaged is removed.
void store_cert_start(const primenet::Assignment& assignment, const Folders& folders, std::string_view bytes);
bool has_cert_start(const primenet::Assignment& assignment, const Folders& folders);
// Throws std::invalid_argument if it is missing or damaged.
mpz_class read_cert_start(const primenet::Assignment& assignment, const Folders& folders);

// The bytes of residues that the job has stored so far, and those that are free on the disk that they go to.
uint64_t residue_bytes(const primenet::Assignment& assignment, const Folders& folders);
uint64_t free_bytes(const Folders& folders);

}  // namespace gimpsd::job
