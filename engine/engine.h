// Arithmetic modulo M = 2^p - 1: all that the kinds of work know of a device.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gimpsd {

// The device or its driver failed. The engine and all its values are lost; a new engine may work.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Where an engine keeps one value.
struct Storage {
  virtual ~Storage() = default;
};

// Owns one value of the engine that made it, and must not be given to another or outlive it.
template <typename Kind>
class Handle {
 public:
  explicit Handle(std::unique_ptr<Storage> storage) : storage_(std::move(storage)) {}
  template <typename Actual>
  Actual& as() const {
    return dynamic_cast<Actual&>(*storage_);
  }

 private:
  std::unique_ptr<Storage> storage_;
};
using Residue = Handle<struct ResidueKind>;
using Multiplier = Handle<struct MultiplierKind>;

// A cheap step after a product: x <- factor x + addend 2^shift, for 1 <= factor <= 3, |addend| <= 2 and shift < p.
// A squaring doubles a residue's rotation, so each further squaring of one call doubles the shift modulo p.
struct Affine {
  int factor = 1;
  int addend = 0;
  uint32_t shift = 0;
};

// How an engine computes.
struct Method {
  std::string plan;               // as `--plan` takes it
  std::string arithmetic;         // "fp64", "integer" or "gmp"
  uint64_t length = 0;            // words in the transform; 0 if it has none
  uint64_t multiplier_bytes = 0;  // of the device's memory, for each Multiplier or Residue
  bool room_for_another = false;  // the device gets more done with a second job beside this one
};

// What the arithmetic saw of its own errors. For exact integers the round-off is a coefficient's share of the modulus.
struct Accuracy {
  double max_roundoff = 0;   // the farthest a watched product was from an integer; at 0.5 it is meaningless
  double mean_roundoff = 0;  // the root mean square of those distances
  uint64_t max_carry = 0;
  // A value is known or likely to be wrong: its round-off was near 0.5, or it was too large to round.
  bool failed = false;
};

// One thread at a time may use an engine. Calls may return before the device has done the work, except those that
// return a number or a truth; a waiting engine sleeps. Any call may throw DeviceError.
class Engine {
 public:
  virtual ~Engine() = default;
  virtual uint32_t exponent() const = 0;
  virtual Method method() const = 0;

  virtual Residue make(const mpz_class& n) = 0;  // n mod M
  virtual Residue clone(const Residue& x) = 0;
  virtual Multiplier prepare(const Residue& y) = 0;  // y, transformed once for reuse

  virtual void square(Residue& x, uint64_t times, Affine then = {}) = 0;         // x <- then(x^2), so many times
  virtual void multiply(Residue& x, const Multiplier& y, Affine then = {}) = 0;  // x <- then(x y)
  virtual void multiply_by_difference(Residue& x, const Multiplier& a, const Multiplier& b) = 0;  // x <- x (a - b)

  // Stage 1 of P-1, which an engine may run faster than step by step: for each bit in order, x <- x^2, times 3 if the
  // bit is set.
  virtual void square_and_triple(Residue& x, const std::vector<bool>& bits) {
    for (const bool bit : bits) square(x, 1, {.factor = bit ? 3 : 1});
  }

  virtual mpz_class value(const Residue& x) = 0;  // in [0, M)
  virtual bool equal(const Residue& x, const Residue& y) = 0;
  virtual bool is_zero(const Residue& x) = 0;
  virtual uint64_t checksum(const Multiplier& y) = 0;  // stays the same unless y's memory is damaged
  virtual void wait() = 0;

  // make() and value() in two halves, so that another thread can convert between a number and the device's form while
  // the device works on. Any thread may call stage(), and any the function from fetch(), which may outlive the engine.
  virtual std::function<Residue()> stage(mpz_class n) {
    return [this, n = std::move(n)] { return make(n); };
  }
  virtual std::function<mpz_class()> fetch(const Residue& x) {
    return [n = value(x)] { return n; };
  }

  // Every multiplication and the last squaring of each call are watched; this has all squarings watched, at a cost.
  virtual void watch_every_squaring(bool on) = 0;
  virtual Accuracy take_accuracy() = 0;  // since the last call
};

}  // namespace gimpsd
