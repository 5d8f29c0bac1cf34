// Known factors of Mersenne numbers, for a running self-test of trial factoring. Broken arithmetic would simply find no
// factor, which looks like a normal result. So about once a second, the search makes the same kernel find one of these.
#pragma once

#include "engine/factoring/searcher.h"

namespace gimpsd::factoring {

constexpr unsigned least_known_bits = 58;  // Shorter candidates use the same kernels as those of 58 bits.

struct KnownFactor {
  uint32_t exponent = 0;
  mpz_class factor;
};

// A known factor with this many bits, or with least_known_bits if that is more.
KnownFactor known_factor(unsigned bits);

// A window of `length` candidates that has the factor at index `place` mod `length`. The window is shortened where it
// would include candidates below half the factor, or candidates with more bits than the factor.
Window window_around(const KnownFactor& known, uint64_t length, uint64_t place);

}  // namespace gimpsd::factoring
