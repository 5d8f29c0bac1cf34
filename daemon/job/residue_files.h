// The values that a proof is made from, as <iteration>.residue. They go to a folder of their own if the user has named
// one, and to the job's folder otherwise or whenever the first cannot take them.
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

  // As in ProofStore.
  bool has(uint64_t point) const;
  std::optional<mpz_class> load(uint64_t point);
  void store(uint64_t point, const mpz_class& x);

  static uint64_t total_bytes(const Paths& paths);

 private:
  std::filesystem::path find(uint64_t point) const;

  Paths paths_;
  uint32_t p_;
  Notify notify_;
  mutable std::mutex loading_;   // guards the set between threads that load
  std::set<uint64_t> unusable_;  // damaged, or left from before a rollback
  bool diverted_ = false;
};

}  // namespace gimpsd::job
