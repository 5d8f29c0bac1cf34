// The Lucas-Lehmer test: with s_0 = 4 and s_(k+1) = s_k^2 - 2, M is prime if and only if s_(p-2) = 0 (mod M).
//
// Nothing like the Gerbicz check is known for this test, so by default the sequence is computed twice and the two
// copies are compared. As in a GIMPS double check, the device works on s 2^shift with a different shift for each copy.
// The copies thus put different data through the FFT, and a fault is very unlikely to corrupt both in the same way.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/math/fingerprint.h"
#include "engine/work/common/engine_supervisor.h"
#include "engine/work/common/journal.h"
#include "engine/work/common/pacer.h"
#include "engine/work/lucas_lehmer/lucas_check.h"

namespace gimpsd {

struct LucasCheckpoint {
  uint64_t iteration = 0;
  mpz_class s = 4;             // without its shift
  uint32_t shift = 0;          // at iteration 0
  bool verified = true;        // if not, the Jacobi check follows on resuming
  unsigned jacobi_errors = 0;  // all failed checks but those of round-off
  unsigned roundoff_errors = 0;
  uint64_t length = 0;  // of the transform that computed it
  TooShort too_short;
  uint64_t fingerprint = fingerprint_of(s, iteration);

  uint64_t position() const { return iteration; }
  void require_intact() const { require_fingerprint(fingerprint, s, iteration); }
};

// The Jacobi check: (s_k - 2 | M) = -1 for every k >= 1. It finds half of all errors, and takes as long as a GCD.
bool passes_jacobi_check(const mpz_class& s, uint32_t p);

// One or two shifted copies of the sequence on an engine, with the round-off check turned on for every squaring.
class LucasSequence {
 public:
  LucasSequence(Engine& engine, const LucasCheckpoint& from, LucasCheck check);

  uint64_t iteration() const { return iteration_; }
  mpz_class value() const { return value_of(copies_.front()); }
  // Whether the second copy, if there is one, has this value.
  bool confirms(const mpz_class& s) const { return copies_.size() == 1 || value_of(copies_.back()) == s; }
  // If the pacer throws Stopped, the sequence is left in a consistent state that can be checked and saved.
  void advance_to(uint64_t iteration, Pacer& pacer);
  void inject_fault(InjectedFault& fault) { fault.flip(engine_, copies_[fault.choose(copies_.size())].x); }

 private:
  struct Copy {
    uint32_t first_shift;
    Residue x;
  };
  uint32_t shift_at(uint32_t first_shift, uint64_t iteration) const;
  mpz_class value_of(const Copy& copy) const;

  Engine& engine_;
  uint64_t iteration_;
  std::vector<Copy> copies_;
};

struct LucasSpec {
  uint32_t shift = 0;  // below p; a run that resumes uses its checkpoint's shift instead
  uint64_t end = 0;    // at most p - 2
  double checkpoint_seconds = 600;
  LucasCheck check = LucasCheck::twice;
};

// Returns the verified state at spec.end. It throws and saves as run_checked() does.
LucasCheckpoint run_lucas_lehmer(EngineSupervisor& supervisor, Pacer& pacer, JournalOf<LucasCheckpoint>& journal,
                                 const LucasSpec& spec);

}  // namespace gimpsd
