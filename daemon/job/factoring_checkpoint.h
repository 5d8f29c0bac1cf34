// The checkpoint of trial factoring: a small file in the job's folder, and a copy in case that is damaged.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/factoring/range.h"

namespace gimpsd::job {

// Nothing if both are absent, damaged or for another range. These throw as read_sealed() and write_sealed() do.
std::optional<factoring::Position> load_factoring_checkpoint(const std::filesystem::path& folder,
                                                             const factoring::Range& range);
bool has_factoring_checkpoint(const std::filesystem::path& folder);  // intact or not
void save_factoring_checkpoint(const std::filesystem::path& folder, const factoring::Range& range,
                               const factoring::Position& position);

}  // namespace gimpsd::job
