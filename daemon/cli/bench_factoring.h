// `gimpsd bench --work tf`: the speed of trial factoring, by the strides of a real search.
#pragma once

#include <cstdint>

#include "daemon/cli/common.h"

namespace gimpsd::cli {

// Times the start of the level that ends at 2^bits.
Exit bench_factoring(const CommonOptions& common, uint32_t p, unsigned bits);

}  // namespace gimpsd::cli
