// Stage 2 of P-1.
#pragma once

#include <gmpxx.h>

#include <cstdint>

namespace gimpsd {

// It holds nothing of the pairing, so a device with more or less memory can carry on from it.
struct Stage2Checkpoint {
  uint64_t covered = 0;  // every prime of stage 2 up to this one is in the product
  mpz_class product = 1;
  unsigned errors = 0;
  uint64_t too_short = 0;  // see Rig

  static constexpr bool verified = true;
  uint64_t position() const { return covered; }
};

}  // namespace gimpsd
