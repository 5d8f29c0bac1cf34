// Factors of M = 2^p - 1 on the host. No factor is reported on a device's word alone.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gimpsd {

// Of P-1. It finds the factor 2kp + 1 if each prime power in k is at most b1, but for one prime that is at most b2.
struct SmoothBounds {
  uint64_t b1 = 0;
  uint64_t b2 = 0;  // at most b1: there is no stage 2
  bool operator==(const SmoothBounds&) const = default;
};

// f > 1 and 2^p = 1 (mod f).
bool divides_mersenne(const mpz_class& f, uint32_t p);

// Divisors whose product is the divisor f, ascending: primes as far as they are cheap to find. If P-1 found f, its
// bounds help.
std::vector<mpz_class> split_factor(const mpz_class& f, uint32_t p, SmoothBounds found_with = {});

// False too if it is too long to be tested in a moment.
bool is_known_prime(const mpz_class& n);

std::vector<std::string> in_decimal(const std::vector<mpz_class>& factors);
std::vector<mpz_class> from_decimal(const std::vector<std::string>& factors);

}  // namespace gimpsd
