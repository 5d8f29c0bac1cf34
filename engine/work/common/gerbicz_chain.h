// A chain of squarings x_(k+1) = x_k^2 under Gerbicz's check (mersenneforum.org, 2017).
//
// Cut the chain into blocks of L squarings, let u_t be the value after t blocks, and keep d = u_0 u_1 ... u_(t-1).
// Raising d to 2^L moves each factor on by a block, so d u_t = u_0 d^(2^L). One wrong squaring or product anywhere
// since u_0 breaks that equation for good, so a single check covers the whole past, stored copies included.
//
// A chain may also triple its value after chosen squarings, which raises 3 to any power, from the top bit down. Read
// each block's choices as a number of L bits, and let S be the sum of those. Then d u_t = u_0 d^(2^L) 3^S, which is
// the Gerbicz-Li check.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/engine.h"
#include "engine/work/common/injected_fault.h"
#include "engine/work/common/pacer.h"
#include "engine/work/common/upload.h"

namespace gimpsd {

// L for a chain of so many squarings modulo 2^p - 1. Checking every L^2 of them costs 2/L of the time.
uint32_t block_size(uint32_t p, uint64_t squarings);

// What a check after so many squarings takes: the rest of their last block, and another.
inline uint64_t squarings_to_check(uint64_t squarings, uint32_t block) {
  return (block - squarings % block) % block + block;
}

// Plain integers, so that any engine can carry on from them.
struct GerbiczState {
  uint32_t block = 1;
  uint64_t origin = 0;  // the iteration of u_0
  mpz_class u_0;
  uint64_t iteration = 0;
  mpz_class x;
  mpz_class d;  // has the first value of each block that began before this iteration

  static GerbiczState start(const mpz_class& x, uint64_t iteration, uint32_t block) {
    return {.block = block, .origin = iteration, .u_0 = x, .iteration = iteration, .x = x, .d = 1};
  }
};

// Element k says whether the squaring of x_k is followed by a tripling. None is past the end.
using Triplings = std::vector<bool>;
inline const Triplings no_triplings;

// Those that take x_0 = 3 to 3^e.
Triplings triplings_for(const mpz_class& e);

// A chain on an engine.
class GerbiczChain {
 public:
  // The triplings must outlive it.
  GerbiczChain(Engine& engine, const GerbiczState& state, const Triplings& triplings = no_triplings);

  uint64_t iteration() const { return iteration_; }
  mpz_class value() const { return engine_.value(x_); }
  std::function<mpz_class()> fetch() const { return engine_.fetch(x_); }
  GerbiczState state() const;

  // The chain stays whole if the pacer throws.
  void advance_to(uint64_t iteration, Pacer& pacer);
  void suffer(InjectedFault& fault) { fault.flip(engine_, fault.choose(2) == 0 ? x_ : d_); }

  // The first iteration, from the given one on, at which a multiple of so many blocks ends.
  uint64_t boundary(uint64_t from, uint64_t blocks = 1) const;
  uint64_t squarings_to_check() const { return gimpsd::squarings_to_check(iteration_ - origin_, block_); }

  // Checks the very integers that are given, on a copy that runs on to the end of its block.
  [[nodiscard]] static bool check(Engine& engine, const GerbiczState& state, Pacer& pacer,
                                  const Triplings& triplings = no_triplings) {
    return !discrepancy(engine, state, pacer, triplings);
  }
  // Nothing if the check holds, and otherwise the low bits of the difference between its two sides. Those are the same
  // every time if the state is wrong, but not if the hardware is.
  static std::optional<uint64_t> discrepancy(Engine& engine, const GerbiczState& state, Pacer& pacer,
                                             const Triplings& triplings = no_triplings);

 private:
  GerbiczChain(Engine& engine, const GerbiczState& state, const Triplings& triplings, Upload d);
  mpz_class sum_of_blocks() const;

  Engine& engine_;
  const Triplings& triplings_;
  uint32_t block_;
  uint64_t origin_;
  mpz_class u_0_;
  uint64_t iteration_;
  Residue x_;
  Residue d_;
};

}  // namespace gimpsd
