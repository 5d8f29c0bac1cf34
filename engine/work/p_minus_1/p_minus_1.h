// Pollard's P-1 method (1974). A prime factor of M is f = 2kp + 1, and 3^(f-1) = 1 modulo f. So if E is a multiple of
// 2kp, then f divides both M and 3^E - 1. Stage 1 computes X = 3^E for an E that holds every prime power up to B1, and
// stage 2 allows k one more prime, up to B2.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/math/factors.h"
#include "engine/work/common/checked_run.h"
#include "engine/work/p_minus_1/stage_2.h"

namespace gimpsd {

// From 3 to X, for run_checked().
RunSpec stage_1_spec(uint32_t p, uint64_t b1);

struct Stage2Spec {
  mpz_class x;
  SmoothBounds bounds;
  std::vector<mpz_class> known_factors;
  size_t buffers = 1;
  double checkpoint_seconds = 600;
  double gcd_seconds = 1800;  // between GCDs on the way, which spare the rest of the stage if one finds a factor
  uint64_t fingerprint = fingerprint_of(x);
};

struct Finding {
  std::vector<mpz_class> factors;  // new, confirmed and ascending
  uint64_t b2 = 0;                 // that was reached; 0 if stage 2 had no part in it
  unsigned errors = 0;             // failed checks of stage 2
};

// Runs stage 2, if the bounds call for one, and meanwhile looks on the host for the factors of both stages. It throws
// and saves as run_checked() does. The journal is told its progress in the units of stage_2_products().
Finding find_factors(EngineSupervisor& supervisor, Pacer& pacer, JournalOf<Stage2Checkpoint>& journal,
                     const Stage2Spec& spec);

}  // namespace gimpsd
