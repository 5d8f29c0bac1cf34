// The intermediate residues from which a PRP proof is made, each in a file <iteration>.residue. They go to the folder
// for residues if the user has set one. Otherwise, and whenever that folder cannot be written, they go to the job's
// own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>

#include "daemon/job/folder.h"
#include "engine/work/common/engine_supervisor.h"

namespace gimpsd::job {

class ResidueFiles {
 public:
  ResidueFiles(Paths paths, uint32_t p, Notify notify) : paths_(std::move(paths)), p_(p), notify_(std::move(notify)) {}

  // These have the contracts of the same functions in ProofStore.
  bool has(uint64_t point) const;
  std::optional<mpz_class> load(uint64_t point);
  void store(uint64_t point, const mpz_class& x);

  static uint64_t total_bytes(const Paths& paths);

 private:
  std::filesystem::path find(uint64_t point) const;

  Paths paths_;
  uint32_t p_;
  Notify notify_;
  mutable std::mutex loading_;   // guards `unusable_`, since several threads may load at once
  std::set<uint64_t> unusable_;  // the points whose files are damaged, or stale after a rollback
  bool diverted_ = false;        // The last residue had to go to the job's folder.
};

}  // namespace gimpsd::job
