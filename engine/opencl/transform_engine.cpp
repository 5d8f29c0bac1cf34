#include "engine/opencl/transform_engine.h"

#include <utility>

#include "engine/opencl/passes.h"
#include "engine/work/numbers.h"

namespace gimpsd::opencl {
namespace {

// A buffer that goes back to its engine when done with: allocating is slow, and stalls the device.
class Lent : public Storage {
 public:
  Lent(cl::Buffer lent, std::vector<cl::Buffer>& spare) : buffer(std::move(lent)), spare_(spare) {}
  Lent(const Lent&) = delete;
  Lent& operator=(const Lent&) = delete;
  ~Lent() override {
    constexpr size_t most_spare = 4;
    if (spare_.size() < most_spare) spare_.push_back(std::move(buffer));
  }

  cl::Buffer buffer;

 private:
  std::vector<cl::Buffer>& spare_;
};

template <typename Kind>
const cl::Buffer& buffer_of(const Handle<Kind>& handle) {
  return handle.template as<Lent>().buffer;
}

class TransformEngine final : public Engine {
 public:
  TransformEngine(const cl::Device& device, const DeviceLimits& limits, const Plan& plan, uint32_t p,
                  ProgramCache* cache)
      : plan_(plan),
        base_{p, plan.matrix.length()},
        queue_(device),
        passes_(queue_, build_program(queue_.context(), device, limits, plan, cache), plan, base_) {}

  uint32_t exponent() const override { return base_.p; }
  Method method() const override { return {to_string(plan_), "fp64", base_.length}; }

  Residue make(const mpz_class& n) override {
    const std::vector<int32_t> digits = base_.digits(reduced(n, base_.p));
    queue_.write(passes_.scratch(), std::as_bytes(std::span(digits)));
    check_transfer(digits);
    Residue x(lend());
    passes_.import_digits(buffer_of(x), passes_.scratch());
    return x;
  }

  Residue clone(const Residue& x) override {
    Residue copy(lend());
    queue_.copy(buffer_of(x), buffer_of(copy));
    return copy;
  }

  Multiplier prepare(const Residue& y) override {
    Multiplier multiplier(lend());
    passes_.prepare(buffer_of(multiplier), buffer_of(y));
    return multiplier;
  }

  void square(Residue& x, uint64_t times, Affine then) override {
    const cl::Buffer& buffer = buffer_of(x);
    if (times > 1 && !watch_every_squaring_ && then.factor == 1 && then.addend == 0) {
      passes_.square_unwatched(buffer, std::exchange(times, 1) - 1);
    }
    for (; times > 0; --times) {
      passes_.rows_square(buffer);
      passes_.columns(buffer, then, true);
      then.shift = 2 * then.shift % base_.p;
    }
  }

  void multiply(Residue& x, const Multiplier& y, Affine then) override {
    passes_.rows_multiply(buffer_of(x), buffer_of(y));
    passes_.columns(buffer_of(x), then, true);
  }

  void multiply_by_difference(Residue& x, const Multiplier& a, const Multiplier& b) override {
    passes_.rows_multiply_by_difference(buffer_of(x), buffer_of(a), buffer_of(b));
    passes_.columns(buffer_of(x), {}, true);
  }

  mpz_class value(const Residue& x) override {
    passes_.export_digits(passes_.scratch(), 0, buffer_of(x));
    const std::vector<int32_t> digits = read_digits(0, base_.length);
    check_transfer(digits);
    return base_.number(digits);
  }

  uint64_t res64(const Residue& x) override {
    constexpr uint32_t count = IrrationalBase::end_words;
    passes_.export_digits(passes_.scratch(), 0, buffer_of(x));
    const std::optional<uint64_t> quick = base_.res64(read_digits(0, count), read_digits(base_.length - count, count));
    return quick ? *quick : low64(value(x));
  }

  bool equal(const Residue& x, const Residue& y) override {
    passes_.export_digits(passes_.scratch(), base_.length, buffer_of(y));
    return equals_second_digits(x);
  }

  bool is_zero(const Residue& x) override {
    queue_.fill(passes_.scratch(), 0);
    return equals_second_digits(x);
  }

  uint64_t checksum(const Multiplier& y) override { return passes_.checksum(buffer_of(y), passes_.multiplier_words()); }
  void wait() override { queue_.wait(); }
  void watch_every_squaring(bool on) override { watch_every_squaring_ = on; }

  Accuracy take_accuracy() override { return passes_.take_accuracy(); }

 private:
  std::unique_ptr<Lent> lend() {
    if (spare_.empty()) spare_.push_back(queue_.allocate(passes_.buffer_bytes()));
    auto lent = std::make_unique<Lent>(std::move(spare_.back()), spare_);
    spare_.pop_back();
    return lent;
  }

  std::vector<int32_t> read_digits(uint32_t first, uint32_t count) {
    return queue_.read<int32_t>(passes_.scratch(), count, first * sizeof(int32_t));
  }

  void check_transfer(std::span<const int32_t> digits) {
    if (passes_.checksum(passes_.scratch(), base_.length) != arguments::checksum(digits)) {
      throw DeviceError("a number was damaged on its way between the host and the device");
    }
  }

  bool equals_second_digits(const Residue& x) {
    passes_.export_digits(passes_.scratch(), 0, buffer_of(x));
    return !passes_.digits_differ(passes_.scratch());
  }

  Plan plan_;
  IrrationalBase base_;
  Queue queue_;
  Passes passes_;
  std::vector<cl::Buffer> spare_;
  bool watch_every_squaring_ = false;
};

}  // namespace

std::unique_ptr<Engine> open_transform_engine(const cl::Device& device, const DeviceLimits& limits, const Plan& plan,
                                              uint32_t exponent, ProgramCache* cache) {
  std::unique_ptr<Engine> engine = std::make_unique<TransformEngine>(device, limits, plan, exponent, cache);
  // Drivers allocate, and some compile, only at first use.
  Residue x = engine->make(3);
  engine->square(x, 2);
  if (engine->take_accuracy().failed || engine->value(x) != 81) throw DeviceError("the kernels get 3^4 wrong");
  return engine;
}

}  // namespace gimpsd::opencl
