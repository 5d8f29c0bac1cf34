#include "engine/work/common/injected_fault.h"

#include <algorithm>

namespace gimpsd {

void InjectedFault::end_stage(uint64_t iterations) {
  if (at_) *at_ -= std::min(*at_, iterations);
}

mpz_class InjectedFault::flipped(const mpz_class& n, uint64_t among_low_bits) {
  cancel();
  return n ^ (mpz_class(1) << choose(among_low_bits));
}

void InjectedFault::flip(Engine& engine, Residue& x) { x = engine.make(flipped(engine.value(x), engine.exponent())); }

}  // namespace gimpsd
