// Factors that the kernels must find between the strides of a search, which shows that their arithmetic is sound.
#pragma once

#include "engine/factoring/searcher.h"

namespace gimpsd::factoring {

constexpr unsigned least_known_bits = 58;  // Shorter candidates go through the same kernels as these.

struct KnownFactor {
  uint32_t exponent = 0;
  mpz_class factor;
};

KnownFactor known_factor(unsigned bits);

// A window with the factor at `place` mod `length`. It is cut short where it would go below half the factor, or on to
// candidates of more bits.
Window window_around(const KnownFactor& known, uint64_t length, uint64_t place);

}  // namespace gimpsd::factoring
