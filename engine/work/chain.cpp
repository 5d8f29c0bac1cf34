#include "engine/work/chain.h"

#include <algorithm>

namespace gimpsd {

// At least sixteen checks in a test, so that an error costs little of it. A check takes a block, so a chain that
// is shorter than that is made one block.
uint32_t block_size(uint32_t p, uint64_t squarings) {
  for (const uint32_t block : {1000, 500, 200, 100, 50, 20, 10, 5, 2}) {
    if (16 * block * block <= p) return static_cast<uint32_t>(std::clamp<uint64_t>(squarings, 1, block));
  }
  return 1;
}

Chain::Chain(Engine& engine, const ChainState& state)
    : engine_(engine),
      block_(state.block),
      origin_(state.origin),
      u_0_(state.u_0),
      iteration_(state.iteration),
      x_(engine.make(state.x)),
      d_(engine.make(state.d)) {}

ChainState Chain::state() const { return {block_, origin_, u_0_, iteration_, engine_.value(x_), engine_.value(d_)}; }

uint64_t Chain::boundary(uint64_t from, uint64_t blocks) const {
  const uint64_t step = blocks * block_;
  return origin_ + (from - origin_ + step - 1) / step * step;
}

void Chain::advance_to(uint64_t iteration, Pacer& pacer) {
  while (iteration_ < iteration) {
    if (iteration_ == boundary(iteration_)) engine_.multiply(d_, engine_.prepare(x_));
    const uint64_t count = std::min({iteration, boundary(iteration_ + 1), iteration_ + pacer.room()}) - iteration_;
    engine_.square(x_, count);
    iteration_ += count;
    pacer.spend(engine_, count);
  }
}

void Chain::flip_a_bit() { x_ = engine_.make(value() ^ 1); }

bool Chain::check(Engine& engine, const ChainState& state, Pacer& pacer) {
  Chain copy(engine, state);
  copy.advance_to(copy.boundary(state.iteration), pacer);
  Residue& left = copy.x_;
  Residue& right = copy.d_;
  engine.multiply(left, engine.prepare(right));
  pacer.square(engine, right, state.block);
  engine.multiply(right, engine.prepare(engine.make(state.u_0)));
  return !engine.is_zero(left) && engine.equal(left, right);  // Wiped memory would pass as 0 = 0.
}

}  // namespace gimpsd
