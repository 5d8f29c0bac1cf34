// `gimpsd bench --work proof`: what a PRP test spends beside its squarings, without running one.
#pragma once

#include <optional>

#include "daemon/cli/common.h"

namespace gimpsd::cli {

// Takes each step as a job does, but on made-up residues in a temporary folder.
Exit bench_proof(const CommonOptions& common, const Device& device, const EngineRequest& request,
                 std::optional<unsigned> power, double checkpoint_seconds);

}  // namespace gimpsd::cli
