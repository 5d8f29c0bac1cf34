// Residues modulo M = 2^p - 1 as plain integers on the host, and the forms in which GIMPS exchanges them.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gimpsd {

// Exponents are primes from 3 to 2^31.
bool is_exponent(uint64_t p);

mpz_class mersenne(uint32_t p);
mpz_class reduced(mpz_class n, uint32_t p);  // n mod M, for n of either sign

// The byte form: ceil(p/8) bytes, least significant first.
constexpr size_t byte_size(uint32_t p) { return (size_t{p} + 7) / 8; }
std::string to_bytes(const mpz_class& x, uint32_t p);
mpz_class from_bytes(std::string_view bytes);

uint64_t low64(const mpz_class& x);
std::string low_hex(const mpz_class& x, unsigned bits);  // res64 or res2048, in lower case

// The residue of type 1 that a PRP test reports: 3^(M-1) = x_p / 9, where x_p = 3^(2^p). It is 1 if M is prime.
mpz_class fermat_residue(const mpz_class& x_p, uint32_t p);

// The verdict on M, or on what is left of it after dividing by known factors.
bool is_probable_prime(const mpz_class& fermat_residue, uint32_t p, const std::vector<mpz_class>& known_factors);

// What a CERT reports of its last value: the SHA3 of its byte form, as a little-endian number in hex.
std::string cert_hash(const mpz_class& y, uint32_t p);

}  // namespace gimpsd
