// A job's checkpoints: the three latest that are verified, as <iteration>.checkpoint, and perhaps a later one that is
// not, as <iteration>.unverified.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "engine/work/checked_run.h"

namespace gimpsd::job {

class CheckpointFiles {
 public:
  static constexpr size_t verified_kept = 3;

  CheckpointFiles(std::filesystem::path folder, uint32_t p) : folder_(std::move(folder)), p_(p) {}

  // Latest first.
  std::vector<uint64_t> iterations(bool verified) const;

  // As Journal::load. Damaged files are reported and set aside. One that cannot be read may yet be intact, so it stays,
  // and its error is thrown rather than have the job restart.
  std::optional<Checkpoint> load(bool verified, uint64_t at_most, const Notify& notify) const;
  // Removes older files only once the new one is safe.
  void save(const Checkpoint& checkpoint) const;
  void set_aside(uint64_t iteration, bool verified) const;

 private:
  std::filesystem::path path(uint64_t iteration, bool verified) const;

  std::filesystem::path folder_;
  uint32_t p_;
};

}  // namespace gimpsd::job
