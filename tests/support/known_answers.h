// Reference answers from GMP's general routines, which share no code with the engines.
#pragma once

#include <gmpxx.h>

#include <cstdint>

// start^(2^k) mod 2^p - 1
inline mpz_class iterate(uint32_t p, uint64_t k, const mpz_class& start = 3) {
  const mpz_class m = (mpz_class(1) << p) - 1;
  mpz_class x;
  mpz_powm(x.get_mpz_t(), start.get_mpz_t(), mpz_class(mpz_class(1) << k).get_mpz_t(), m.get_mpz_t());
  return x;
}
