// The Lucas-Lehmer test: with s_0 = 4 and s_(k+1) = s_k^2 - 2, M is prime if and only if s_(p-2) = 0.
//
// It has no check as strong as Gerbicz's, so it takes every weak one: the round-off of each squaring, the Jacobi symbol
// at intervals, and the values that wiped memory leads to. The device works on s 2^shift, so that a second test puts
// other data through the transform, and a fault in the program cannot repeat itself.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>

#include "engine/work/journal.h"
#include "engine/work/pacer.h"
#include "engine/work/rig.h"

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

// The sequence on an engine, which it sets to watch every squaring.
class LucasSequence {
 public:
  LucasSequence(Engine& engine, const LucasCheckpoint& from);

  uint64_t iteration() const { return iteration_; }
  mpz_class value() const;
  void set_value(const mpz_class& s);
  // The sequence stays whole if the pacer throws.
  void advance_to(uint64_t iteration, Pacer& pacer);

 private:
  uint32_t shift_at(uint64_t iteration) const;

  Engine& engine_;
  uint32_t first_shift_;
  uint64_t iteration_;
  Residue x_;
};

struct LucasCourse {
  uint32_t shift = 0;  // below p; a checkpoint's own wins
  uint64_t end = 0;    // at most p - 2
  double checkpoint_seconds = 600;
  std::optional<uint64_t> fault_at;  // flips a bit there, once
};

// The verified state at the course's end. It throws and saves as run_checked() does.
LucasCheckpoint run_lucas_lehmer(Rig& rig, Pacer& pacer, JournalOf<LucasCheckpoint>& journal,
                                 const LucasCourse& course);

}  // namespace gimpsd
