// Writes the files of PRPLL, gpuowl and mfaktc for the import tests. It follows the description of their formats, and
// uses nothing but GMP.
#pragma once

#include <fmt/core.h>
#include <gmpxx.h>

#include <boost/crc.hpp>
#include <cstdint>
#include <string>

namespace peer {

inline mpz_class modulus(uint32_t p) { return (mpz_class(1) << p) - 1; }

// 3^(2^k)
inline mpz_class iterate(uint32_t p, uint32_t k) {
  mpz_class x;
  mpz_powm(x.get_mpz_t(), mpz_class(3).get_mpz_t(), mpz_class(mpz_class(1) << k).get_mpz_t(), modulus(p).get_mpz_t());
  return x;
}

inline mpz_class product(uint32_t p, uint32_t k, uint32_t block) {
  mpz_class d = 1;
  for (uint32_t i = 0; i < k; i += block) d = d * iterate(p, i) % modulus(p);
  return d;
}

inline mpz_class lucas(uint32_t p, uint32_t k) {
  mpz_class s = 4;
  while (k-- > 0) s = (s * s + modulus(p) - 2) % modulus(p);
  return s;
}

inline std::string res64(const mpz_class& x) { return fmt::format("{:016x}", x.get_ui()); }

inline std::string words(const mpz_class& x, uint32_t bits) {
  std::string bytes(size_t{4} * ((bits + 31) / 32), '\0');
  mpz_export(bytes.data(), nullptr, -1, 1, 0, 0, x.get_mpz_t());
  return bytes;
}

inline uint32_t crc(const std::string& bytes) {
  boost::crc_32_type sum;
  sum.process_bytes(bytes.data(), bytes.size());
  return sum.checksum();
}

inline std::string crc_first(const mpz_class& x, uint32_t p) { return words(crc(words(x, p)), 32) + words(x, p); }
inline std::string crc_last(const mpz_class& x, uint32_t p) { return words(x, p) + words(crc(words(x, p)), 32); }

inline std::string prpll_save(uint32_t p, uint32_t k, uint32_t block, unsigned errors = 0) {
  return fmt::format("OWL PRP 13 N=1*2^{}-1 k={} block={} res64={} err={} time=0.000000\n{}", p, k, block,
                     res64(iterate(p, k)), errors, crc_first(product(p, k, block), p));
}

inline std::string gpuowl_save(uint32_t p, uint32_t k, uint32_t block) {
  const std::string d = words(product(p, k, block), p);
  return fmt::format("OWL PRP 12 {} {} {} {} 0 {}\n{}", p, k, block, res64(iterate(p, k)), crc(d), d);
}

inline std::string lucas_lehmer_save(uint32_t p, uint32_t k, const mpz_class& s) {
  return fmt::format("OWL LL 13 N=1*2^{}-1 k={} time=0.000000\n{}", p, k, crc_first(s, p));
}

inline std::string mfaktc_save(const std::string& text) { return fmt::format("{} {:08X}", text, crc(text)); }

}  // namespace peer
