// Verifies and splits factors of M = 2^p - 1 with GMP. No factor from a device is reported unverified.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gimpsd {

// The bounds of P-1. It finds the factor 2kp + 1 if every prime power in k is at most b1, except for one prime that may
// be as large as b2.
struct SmoothBounds {
  uint64_t b1 = 0;
  uint64_t b2 = 0;  // If b2 <= b1, there is no stage 2.
  bool operator==(const SmoothBounds&) const = default;
};

// f > 1 and 2^p = 1 (mod f).
bool divides_mersenne(const mpz_class& f, uint32_t p);

// Splits a divisor f of M into parts whose product is f, in ascending order. The effort is limited, so a part may still
// be composite. If P-1 found f, pass its bounds, which allow a further way of splitting.
std::vector<mpz_class> split_factor(const mpz_class& f, uint32_t p, SmoothBounds found_with = {});

// Whether n is a probable prime. A number of more than 16,384 bits would take too long to test, and gives false.
bool is_known_prime(const mpz_class& n);

std::vector<std::string> in_decimal(const std::vector<mpz_class>& factors);
std::vector<mpz_class> from_decimal(const std::vector<std::string>& factors);

}  // namespace gimpsd
