// Pollard's P-1 method (1974). A prime factor of M is f = 2kp + 1, and 3^(f-1) = 1 modulo f. So if E is a multiple of
// 2kp, then f divides both M and 3^E - 1, and a GCD reveals it. Stage 1 computes X = 3^E for an E that contains 2p and
// every prime power up to B1. Stage 2 allows k to have one more prime, up to B2.
//
// For example, M29 has the factors 233 (k = 4) and 1103 (k = 19). With B1 = 4, stage 1 finds the first, and the second
// needs a stage 2 with B2 >= 19.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/math/factors.h"
#include "engine/work/common/checked_run.h"
#include "engine/work/p_minus_1/stage_2.h"

namespace gimpsd {

// The chain that takes 3 to X = 3^E, for run_checked().
RunSpec stage_1_spec(uint32_t p, uint64_t b1);

struct Stage2Spec {
  mpz_class x;  // X, the result of stage 1
  SmoothBounds bounds;
  std::vector<mpz_class> known_factors;
  size_t buffers = 1;
  double checkpoint_seconds = 600;
  double gcd_seconds = 1800;  // between intermediate GCDs, which end the stage early if they find a factor
  uint64_t fingerprint = fingerprint_of(x);
};

struct Finding {
  std::vector<mpz_class> factors;  // new, confirmed and ascending
  uint64_t b2 = 0;                 // the bound that stage 2 reached; 0 if the result is from stage 1 alone
  unsigned errors = 0;             // failed checks of stage 2
};

// Runs stage 2 if the bounds call for it, and meanwhile computes the GCDs of both stages on the host. It throws and
// saves as run_checked() does. Progress is reported to the journal in the units of stage_2_products().
Finding find_factors(EngineSupervisor& supervisor, Pacer& pacer, JournalOf<Stage2Checkpoint>& journal,
                     const Stage2Spec& spec);

}  // namespace gimpsd
