// A chain of squarings x_(k+1) = x_k^2 that is protected by the Gerbicz check (mersenneforum.org, 2017).
//
// Cut the chain into blocks of L squarings, let u_t be the value after t blocks, and keep the Gerbicz product d = u_0
// u_1 ... u_(t-1). Raising d to the power 2^L turns each u_i into u_(i+1), so d u_t = u_0 d^(2^L). For example, with
// u_0 = 3, L = 1 and t = 2, d = 3 * 9 and u_2 = 81, and indeed 27 * 81 = 3 * 27^2. A wrong squaring or multiplication
// anywhere since u_0 breaks the equation permanently. So a single check covers the whole past, including any time that
// the state spent in a file.
//
// A chain may also multiply by 3 after chosen squarings. That is left-to-right binary exponentiation, with which stage
// 1 of P-1 computes 3^E. Read the choices in each block as a number of L bits, and let S be the sum of those numbers.
// Then d u_t = u_0 d^(2^L) 3^S, which is the Gerbicz-Li check.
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

// The block length L for a chain of `squarings` squarings modulo 2^p - 1. With a check after every L^2 squarings, the
// multiplications and the checks together add about 2/L to the time.
uint32_t block_size(uint32_t p, uint64_t squarings);

// The cost of a check after this many squarings: the squarings that finish the current block, and L more for d^(2^L).
inline uint64_t squarings_to_check(uint64_t squarings, uint32_t block) {
  return (block - squarings % block) % block + block;
}

// The state of a chain as plain integers, so that any engine can continue from it, whatever its FFT or NTT length.
struct GerbiczState {
  uint32_t block = 1;
  uint64_t origin = 0;  // the iteration of u_0
  mpz_class u_0;
  uint64_t iteration = 0;
  mpz_class x;
  mpz_class d;  // the product of the first values of all blocks that began before this iteration

  static GerbiczState start(const mpz_class& x, uint64_t iteration, uint32_t block) {
    return {.block = block, .origin = iteration, .u_0 = x, .iteration = iteration, .x = x, .d = 1};
  }
};

// Element k says whether the square of x_k is multiplied by 3. Past the end of the vector, no square is.
using Triplings = std::vector<bool>;
inline const Triplings no_triplings;

// The triplings that take x_0 = 3 to 3^e, which are the bits of e below its top bit. For e = 11 (binary 1011) they are
// false, true, true, and the chain is 3, 3^2, 3^5, 3^11.
Triplings triplings_for(const mpz_class& e);

// A chain whose residue x and Gerbicz product d are held by an engine.
class GerbiczChain {
 public:
  // The chain keeps a reference to the triplings, so they must outlive it.
  GerbiczChain(Engine& engine, const GerbiczState& state, const Triplings& triplings = no_triplings);

  uint64_t iteration() const { return iteration_; }
  mpz_class value() const { return engine_.value(x_); }
  std::function<mpz_class()> fetch() const { return engine_.fetch(x_); }
  GerbiczState state() const;

  // If the pacer throws Stopped, the chain is left in a consistent state that can be checked and saved.
  void advance_to(uint64_t iteration, Pacer& pacer);
  void inject_fault(InjectedFault& fault) { fault.flip(engine_, fault.choose(2) == 0 ? x_ : d_); }

  // The first iteration at or after `from` that lies a multiple of `blocks` blocks from the origin.
  uint64_t boundary(uint64_t from, uint64_t blocks = 1) const;
  uint64_t squarings_to_check() const { return gimpsd::squarings_to_check(iteration_ - origin_, block_); }

  // Runs the Gerbicz check on a copy of the state, which is first advanced to the end of its block. The copy is made
  // from the host's integers, so that the check covers exactly what will be saved.
  [[nodiscard]] static bool check(Engine& engine, const GerbiczState& state, Pacer& pacer,
                                  const Triplings& triplings = no_triplings) {
    return !discrepancy(engine, state, pacer, triplings);
  }
  // Returns nullopt if the check passes, and otherwise the low 64 bits of the difference between its two sides. A wrong
  // state gives the same difference every time, whereas faulty hardware gives varying ones.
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
