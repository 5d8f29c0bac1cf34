// The one random bit that `--inject-fault` flips, to show that the checks find it.
//
// Its iteration counts through all the stages of a job. Each stage asks by its own count, and then says how long it
// was.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <random>

#include "engine/engine.h"

namespace gimpsd {

class InjectedFault {
 public:
  explicit InjectedFault(std::optional<uint64_t> at = {}, std::optional<uint64_t> seed = {})
      : at_(at), random_(seed.value_or(std::random_device{}())) {}

  // The iteration of the present stage at which the bit is to be flipped, unless it has been.
  std::optional<uint64_t> at() const { return at_; }
  bool is_due_by(uint64_t iteration) const { return at_ && *at_ <= iteration; }
  // Where a run at `from` that would go on to `to` has to halt.
  uint64_t halt(uint64_t from, uint64_t to) const { return at_ > from && at_ < to ? *at_ : to; }
  void end_stage(uint64_t iterations);
  void cancel() { at_.reset(); }

  // A random number below n, for choosing the value that is struck.
  uint64_t choose(uint64_t n) { return random_() % n; }
  // Each of these spends the fault.
  mpz_class flipped(const mpz_class& n, uint64_t among_low_bits);
  void flip(Engine& engine, Residue& x);

 private:
  std::optional<uint64_t> at_;
  std::mt19937_64 random_;
};

}  // namespace gimpsd
