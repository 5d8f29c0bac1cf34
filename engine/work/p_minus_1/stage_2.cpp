#include "engine/work/p_minus_1/stage_2.h"

#include "engine/math/numbers.h"

namespace gimpsd {

// (n + s)^2 - n^2 = s (2n + s), which grows by 2 s^2 with each step.
SquareWalk::SquareWalk(Engine& engine, const Residue& x, uint64_t first, uint64_t step, Pacer& pacer)
    : engine_(engine),
      x_(x),
      n_(first),
      step_(step),
      value_(power(first, first, pacer)),
      factor_(power(step, 2 * first + step, pacer)),
      growth_(engine.prepare(power(2 * step, step, pacer))) {}

Residue SquareWalk::power(uint64_t a, uint64_t b, Pacer& pacer) const {
  Residue y = engine_.clone(x_);
  pacer.raise(engine_, y, a);
  pacer.raise(engine_, y, b);
  return y;
}

void SquareWalk::advance(Pacer& pacer) {
  engine_.multiply(value_, engine_.prepare(factor_));
  engine_.multiply(factor_, growth_);
  n_ += step_;
  pacer.spend(engine_, products_in_a_step);
}

bool SquareWalk::check(Pacer& pacer) const {
  return !engine_.is_zero(value_) && engine_.equal(value_, power(n_, n_, pacer));
}

Stage2::Stage2(Engine& engine, const mpz_class& x, const Pairing& pairing, const Stage2Checkpoint& from, uint64_t b2,
               Pacer& pacer)
    : engine_(engine),
      copies_(copies_from(pairing, from, b2)),
      covered_(from.covered),
      x_(engine.make(x)),
      x_checksum_(engine.checksum(engine.prepare(engine.make(x)))),
      giant_(engine, x_, copies_.front().plan.centre(), pairing.step, pacer) {
  fill_buffers(pairing, pacer);
}

std::array<Stage2::Copy, 2> Stage2::copies_from(const Pairing& pairing, const Stage2Checkpoint& from,
                                                uint64_t b2) const {
  const auto copy = [&](uint32_t shift) {
    return Copy{{pairing, from.covered, b2}, engine_.make(from.product << shift)};
  };
  return {copy(0), copy(rotation())};
}

// Computes the baby steps. Each is transformed twice, once for its buffer and once for its checksum, so that an error
// in either transform shows at the next check.
void Stage2::fill_buffers(const Pairing& pairing, Pacer& pacer) {
  SquareWalk baby(engine_, x_, 1, 2, pacer);
  for (const uint32_t j : pairing.offsets) {
    while (baby.n() < j) baby.advance(pacer);
    babies_.push_back(engine_.prepare(baby.value()));
    checksums_.push_back(engine_.checksum(engine_.prepare(baby.value())));
    pacer.spend(engine_, 1);
  }
  babies_are_right_ = baby.check(pacer);
}

// The two copies take each difference in turn, so that they have the same factors whenever the pacer throws.
size_t Stage2::advance(Pacer& pacer) {
  auto& [first, second] = copies_;
  const Multiplier giant = engine_.prepare(giant_.value()), giant_again = engine_.prepare(giant_.value());
  const std::vector<size_t> places = first.plan.take_block();
  if (places != second.plan.take_block() || first.plan.covered() != second.plan.covered()) throw HostFault();
  for (const size_t place : places) {
    engine_.multiply_by_difference(first.product, giant, babies_[place]);
    engine_.multiply_by_difference(second.product, giant_again, babies_[place]);
    pacer.spend(engine_, 2);
  }
  covered_ = first.plan.covered();
  giant_.advance(pacer);
  return 2 * places.size();
}

void Stage2::inject_fault(InjectedFault& fault) {
  const uint64_t struck = fault.choose(4);
  if (struck == 3) return giant_.inject_fault(fault);
  fault.flip(engine_, struck == 2 ? x_ : copies_.at(struck).product);
}

bool Stage2::check(const mpz_class& product, Pacer& pacer) const {
  if (engine_.value(copies_.back().product) != reduced(product << rotation(), engine_.exponent())) return false;
  for (size_t i = 0; i < babies_.size(); ++i) {
    if (engine_.checksum(babies_[i]) != checksums_[i]) return false;
    pacer.spend(engine_, 1);
  }
  return babies_are_right_ && engine_.checksum(engine_.prepare(x_)) == x_checksum_ && giant_.check(pacer);
}

}  // namespace gimpsd
