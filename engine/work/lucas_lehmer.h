// The Lucas-Lehmer test: with s_0 = 4 and s_(k+1) = s_k^2 - 2, M is prime if and only if s_(p-2) = 0.
#pragma once

#include <gmpxx.h>

#include <cstdint>

namespace gimpsd {

struct LucasCheckpoint {
  uint64_t iteration = 0;
  mpz_class s = 4;       // without its shift
  uint32_t shift = 0;    // at iteration 0
  bool verified = true;  // by the Jacobi check; if not, that check follows on resuming
  unsigned jacobi_errors = 0;
  unsigned roundoff_errors = 0;
  uint64_t length = 0;     // of the transform that computed it
  uint64_t too_short = 0;  // see Rig

  uint64_t position() const { return iteration; }
};

// The Jacobi check: (s_k - 2 | M) = -1 for every k >= 1. It finds half of all errors, and takes as long as a GCD.
bool passes_jacobi_check(const mpz_class& s, uint32_t p);

}  // namespace gimpsd
