// Arithmetic on the host in GF(q^2), for q = 2^61 - 1 and 2^31 - 1. It is used only to compute the twiddles of the
// integer NTT, whose arithmetic on the device is in kernels/fields/integer/number.cl.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace gimpsd::opencl {

// x + i y modulo each of the primes, the larger first.
struct Gaussian {
  struct Remainder {
    uint64_t x = 0, y = 0;
    bool operator==(const Remainder&) const = default;
  };
  static constexpr std::array<unsigned, 2> prime_bits{61, 31};
  std::array<Remainder, 2> modulo;

  static Gaussian inverse_of(uint32_t n);
};
Gaussian operator+(const Gaussian& a, const Gaussian& b);
Gaussian operator-(const Gaussian& a, const Gaussian& b);
Gaussian operator*(const Gaussian& a, const Gaussian& b);

// The powers of one root of unity. Its order divides 693 2^30 and is a multiple of 8, and the eighth root among them is
// the one that the kernels assume.
class FieldRoots {
 public:
  explicit FieldRoots(uint32_t order);
  Gaussian operator()(int64_t k, int64_t n) const;  // the k-th power of the root of order n

 private:
  uint32_t order_;
  std::vector<Gaussian> fine_, coarse_;  // the first powers, and every so many after them
};

// A twiddle x + i y in the form in which the kernels multiply by it, with some sums and splits done in advance.
struct PackedTwiddle {
  explicit PackedTwiddle(const Gaussian& w);
  std::array<int32_t, 2> y, x_minus_y, x_plus_y;  // modulo the larger prime
  std::array<int32_t, 2> twice_mod31;
};

}  // namespace gimpsd::opencl
