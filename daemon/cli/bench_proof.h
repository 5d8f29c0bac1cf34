// `gimpsd bench --work proof`: measures the overhead of a PRP test (its checks, checkpoints and proof) without running
// a whole test.
#pragma once

#include "daemon/cli/commands.h"

namespace gimpsd::cli {

// Takes each step as a job does, but on made-up residues in a temporary folder. The exponent must be a prime.
Exit bench_proof(const CommonOptions& common, const BenchOptions& options);

}  // namespace gimpsd::cli
