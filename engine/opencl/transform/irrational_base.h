// Converts between numbers modulo 2^p - 1 and the balanced digits of the IBDWT. Word n starts at bit ceil(p n /
// length), so words come in two widths, "little" and "big", which is one bit more. docs/internals/method.md has an
// example.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <vector>

namespace gimpsd::opencl {

struct IrrationalBase {
  uint32_t p = 0;
  uint32_t length = 0;

  uint32_t first_bit(uint32_t word) const { return static_cast<uint32_t>((uint64_t{p} * word + length - 1) / length); }
  uint32_t word_holding(uint32_t bit) const { return static_cast<uint32_t>(uint64_t{bit} * length / p); }
  // length (first_bit(word) - p word / length). The word's weight is 2^(fraction / length).
  uint32_t fraction(uint32_t word) const {
    return static_cast<uint32_t>(uint64_t{first_bit(word)} * length - uint64_t{p} * word);
  }

  // Digit is int32_t or int64_t.
  template <typename Digit>
  std::vector<Digit> digits(const mpz_class& x) const;  // for x in [0, 2^p)
  template <typename Digit>
  mpz_class number(const std::vector<Digit>& digits) const;  // in [0, 2^p - 1), for digits of any size below 2^62
};

}  // namespace gimpsd::opencl
