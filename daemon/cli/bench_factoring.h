// `gimpsd bench --work tf`: the speed of trial factoring, by the strides of a real search.
#pragma once

#include "daemon/cli/commands.h"

namespace gimpsd::cli {

// Times the start of one level of bits. The exponent must be a prime.
Exit bench_factoring(const CommonOptions& common, const BenchOptions& options);

}  // namespace gimpsd::cli
