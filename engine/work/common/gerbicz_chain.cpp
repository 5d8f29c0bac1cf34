#include "engine/work/common/gerbicz_chain.h"

#include <algorithm>
#include <future>
#include <utility>

#include "engine/math/numbers.h"

namespace gimpsd {
namespace {

// Takes x from x_k to x_(k + count), with the triplings that fall in that range.
void square(Engine& engine, Residue& x, uint64_t k, uint64_t count, const Triplings& triplings) {
  if (k >= triplings.size()) return engine.square(x, count);
  Triplings part(count);
  for (uint64_t i = 0; i < count && k + i < triplings.size(); ++i) part[i] = triplings[k + i];
  engine.square_and_triple(x, part);
}

Triplings low_bits_downwards(const mpz_class& n, size_t count) {
  Triplings bits(count);
  for (size_t i = 0; i < count; ++i) bits[i] = mpz_tstbit(n.get_mpz_t(), count - 1 - i) == 1;
  return bits;
}

}  // namespace

Triplings triplings_for(const mpz_class& e) { return low_bits_downwards(e, mpz_sizeinbase(e.get_mpz_t(), 2) - 1); }

// The result gives a full test at least sixteen checks, so that a rollback loses little work. A check costs a block of
// squarings, so the block is never longer than the chain.
uint32_t block_size(uint32_t p, uint64_t squarings) {
  for (const uint32_t block : {1000, 500, 200, 100, 50, 20, 10, 5, 2}) {
    if (16 * block * block <= p) return static_cast<uint32_t>(std::clamp<uint64_t>(squarings, 1, block));
  }
  return 1;
}

GerbiczChain::GerbiczChain(Engine& engine, const GerbiczState& state, const Triplings& triplings)
    : GerbiczChain(engine, state, triplings, Upload(engine, [&] { return state.d; })) {}

GerbiczChain::GerbiczChain(Engine& engine, const GerbiczState& state, const Triplings& triplings, Upload d)
    : engine_(engine),
      triplings_(triplings),
      block_(state.block),
      origin_(state.origin),
      u_0_(state.u_0),
      iteration_(state.iteration),
      x_(engine.make(state.x)),
      d_(d.finish()) {}

GerbiczState GerbiczChain::state() const {
  std::future<mpz_class> d = std::async(std::launch::async, engine_.fetch(d_));
  return {block_, origin_, u_0_, iteration_, value(), d.get()};
}

uint64_t GerbiczChain::boundary(uint64_t from, uint64_t blocks) const {
  const uint64_t step = blocks * block_;
  return origin_ + (from - origin_ + step - 1) / step * step;
}

void GerbiczChain::advance_to(uint64_t iteration, Pacer& pacer) {
  while (iteration_ < iteration) {
    if (iteration_ == boundary(iteration_)) engine_.multiply(d_, engine_.prepare(x_));
    const uint64_t count = std::min({iteration, boundary(iteration_ + 1), iteration_ + pacer.room()}) - iteration_;
    square(engine_, x_, iteration_, count, triplings_);
    iteration_ += count;
    pacer.spend(engine_, count);
  }
}

// The sum S of the Gerbicz-Li check. It counts the triplings at each position in a block, and then weights the counts.
mpz_class GerbiczChain::sum_of_blocks() const {
  std::vector<uint64_t> columns(block_);
  for (uint64_t k = origin_; k < std::min<uint64_t>(iteration_, triplings_.size()); ++k) {
    columns[(k - origin_) % block_] += triplings_[k] ? 1 : 0;
  }
  mpz_class sum = 0;
  for (const uint64_t column : columns) sum = 2 * sum + column;
  return sum;
}

std::optional<uint64_t> GerbiczChain::discrepancy(Engine& engine, const GerbiczState& state, Pacer& pacer,
                                                  const Triplings& triplings) {
  GerbiczChain copy(engine, state, triplings);
  Upload u_0(engine, [&] { return state.u_0; });
  copy.advance_to(copy.boundary(state.iteration), pacer);
  Residue& left = copy.x_;
  Residue& right = copy.d_;
  engine.multiply(left, engine.prepare(right));

  // The two powers share their squarings. To get d^(2^L) 3^S, start from d 3^(S >> L) and square it L times, tripling
  // according to the low L bits of S.
  const mpz_class sum = copy.sum_of_blocks();
  if (const uint64_t high = mpz_class(sum >> state.block).get_ui(); high > 0) {
    mpz_class power;
    mpz_ui_pow_ui(power.get_mpz_t(), 3, high);
    engine.multiply(right, engine.prepare(engine.make(power)));
  }
  const Triplings low = low_bits_downwards(sum, sum == 0 ? 0 : state.block);
  for (uint64_t k = 0; k < state.block;) {
    const uint64_t count = std::min(state.block - k, pacer.room());
    square(engine, right, k, count, low);
    k += count;
    pacer.spend(engine, count);
  }
  engine.multiply(right, engine.prepare(u_0.finish()));
  // Zero is rejected, because memory that has been wiped would otherwise pass as 0 = 0.
  if (!engine.is_zero(left) && engine.equal(left, right)) return std::nullopt;
  return low64(engine.value(left) - engine.value(right));
}

}  // namespace gimpsd
