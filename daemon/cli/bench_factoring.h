// `gimpsd bench --work tf`: the speed of trial factoring, measured on a real search.
#pragma once

#include "daemon/cli/commands.h"

namespace gimpsd::cli {

struct FactoringSpeed {
  std::string method;
  double candidates_per_second = 0;
  double seconds_for_the_level = 0;
};

// Times the first four seconds of the bit level that ends at `bits`. The exponent must be a prime.
FactoringSpeed time_factoring(const Device& device, Arithmetic arithmetic, uint32_t p, unsigned bits);

Exit bench_factoring(const CommonOptions& common, const BenchOptions& options);

}  // namespace gimpsd::cli
