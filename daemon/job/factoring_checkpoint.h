// The checkpoint of trial factoring. It is a small file in the job's folder, which is written twice in case one copy is
// damaged.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/factoring/range.h"

namespace gimpsd::job {

// Loading returns nothing if both copies are absent, damaged or for another range. Loading and saving throw what
// read_sealed() and write_sealed() throw.
std::optional<factoring::Position> load_factoring_checkpoint(const std::filesystem::path& folder,
                                                             const factoring::Range& range);
bool has_factoring_checkpoint(const std::filesystem::path& folder);  // whether it is intact or not
void save_factoring_checkpoint(const std::filesystem::path& folder, const factoring::Range& range,
                               const factoring::Position& position);

}  // namespace gimpsd::job
