#include "tests/support/faulty_device.h"

#include <utility>

#include "engine/factoring/searcher.h"

using namespace gimpsd;

namespace {

struct Counted : Storage {
  explicit Counted(Multiplier y) : exact(std::move(y)) {}
  Multiplier exact;
  unsigned uses = 0;
};

class FaultyEngine final : public Engine {
 public:
  FaultyEngine(const FaultyDevice& device, uint32_t p, uint64_t length)
      : device_(device), exact_(gmp::open(p)), length_(length) {}

  uint32_t exponent() const override { return exact_->exponent(); }
  Method method() const override { return {"faulty", "fp64", length_, 8 * length_}; }
  Residue make(const mpz_class& n) override { return exact_->make(n); }
  Residue clone(const Residue& x) override { return exact_->clone(x); }
  Multiplier prepare(const Residue& y) override { return Multiplier(std::make_unique<Counted>(exact_->prepare(y))); }

  void square(Residue& x, uint64_t times, Affine then) override {
    for (; times > 0; --times, then.shift = 2 * then.shift % exponent()) {
      exact_->square(x, 1, then);
      ++device_.squarings;
      if (device_.after_squaring) device_.after_squaring({*exact_, x, length_, accuracy_});
    }
  }
  void multiply(Residue& x, const Multiplier& y, Affine then) override {
    exact_->multiply(x, y.as<Counted>().exact, then);
    if (device_.after_multiplying) device_.after_multiplying({*exact_, x, length_, accuracy_}, ++y.as<Counted>().uses);
  }
  void multiply_by_difference(Residue& x, const Multiplier& a, const Multiplier& b) override {
    exact_->multiply_by_difference(x, a.as<Counted>().exact, b.as<Counted>().exact);
    if (device_.after_a_difference) device_.after_a_difference({*exact_, x, length_, accuracy_}, b.as<Counted>().exact);
  }

  mpz_class value(const Residue& x) override { return exact_->value(x); }
  bool equal(const Residue& x, const Residue& y) override { return exact_->equal(x, y); }
  bool is_zero(const Residue& x) override { return exact_->is_zero(x); }
  uint64_t checksum(const Multiplier& y) override { return exact_->checksum(y.as<Counted>().exact); }
  void wait() override {}
  void check_roundoff_always(bool /*on*/) override {}
  Accuracy take_accuracy() override { return std::exchange(accuracy_, {}); }

 private:
  const FaultyDevice& device_;
  std::unique_ptr<Engine> exact_;
  uint64_t length_;
  Accuracy accuracy_;
};

}  // namespace

std::unique_ptr<Engine> FaultyDevice::open(const EngineRequest& request) const {
  const uint64_t length = too_short_in(request.too_short, "fp64") + shortest;
  if (length > longest) throw NoUsablePlan("no length is left");
  ++engines;
  return std::make_unique<FaultyEngine>(*this, request.exponent, length);
}

std::unique_ptr<factoring::Searcher> FaultyDevice::open_searcher(const SearcherRequest& request) const {
  ++searchers;
  return Device::open_searcher(request);
}
