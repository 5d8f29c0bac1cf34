// Implements `--inject-fault`, which flips one random bit at a chosen iteration to show that the checks detect it.
//
// The iteration is counted across all stages of a job. Each stage uses its own count from 0, and calls end_stage() with
// its length when it is done. For example, a fault at 1500 that outlasts a stage of 1000 iterations is due at iteration
// 500 of the next stage.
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

  // The iteration of the current stage at which to flip the bit, or nullopt if no fault is pending.
  std::optional<uint64_t> at() const { return at_; }
  bool is_due_by(uint64_t iteration) const { return at_ && *at_ <= iteration; }
  // Where a run from `from` to `to` must pause: at the fault's iteration if that lies between them, and else at `to`.
  uint64_t halt(uint64_t from, uint64_t to) const { return at_ > from && at_ < to ? *at_ : to; }
  void end_stage(uint64_t iterations);
  void cancel() { at_.reset(); }

  // A random number below n, for choosing which value to corrupt.
  uint64_t choose(uint64_t n) { return random_() % n; }
  // Each of these flips one bit, after which the fault is no longer pending.
  mpz_class flipped(const mpz_class& n, uint64_t among_low_bits);
  void flip(Engine& engine, Residue& x);

 private:
  std::optional<uint64_t> at_;
  std::mt19937_64 random_;
};

}  // namespace gimpsd
