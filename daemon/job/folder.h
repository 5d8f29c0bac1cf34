// Where a job's files are, and the lock that gives them to one runner at a time.
#pragma once

#include <filesystem>
#include <stdexcept>

#include "daemon/job/job.h"

namespace gimpsd::job {

struct Paths {
  Paths(const primenet::Assignment& assignment, const Folders& folders);

  std::filesystem::path folder;
  std::filesystem::path residues;  // may be the same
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

// Throws std::invalid_argument if it is missing or damaged.
mpz_class read_cert_start(const primenet::Assignment& assignment, const Folders& folders);

}  // namespace gimpsd::job
