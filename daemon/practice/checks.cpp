#include "daemon/practice/checks.h"

#include <strings.h>

#include <random>
#include <sstream>

#include "engine/gmp/reference.h"
#include "engine/work/numbers.h"
#include "engine/work/proof.h"

namespace gimpsd::practice {
namespace {

constexpr uint32_t largest_repeated_test = 20'000;

mpz_class squared(const mpz_class& x, uint64_t times, uint32_t p) {
  const auto engine = gmp::open(p);
  Residue y = engine->make(x);
  engine->square(y, times);
  return engine->value(y);
}

bool has_res64(const mpz_class& residue, const std::string& res64) {
  return ::strcasecmp(low_hex(residue, 64).c_str(), res64.c_str()) == 0;
}

// If b = a^(2^s) then b^r = (a^r)^(2^s). With r secret, even the prover cannot answer without doing the squarings.
Task disguised(const mpz_class& a, const mpz_class& b, uint64_t squarings, uint32_t p) {
  const unsigned long r = std::random_device()() | 1U;
  const auto to_the_r = [&](mpz_class x) {
    mpz_powm_ui(x.get_mpz_t(), x.get_mpz_t(), r, mersenne(p).get_mpz_t());
    return x;
  };
  return {.assignment = {p, primenet::Cert{squarings}},
          .cert_start = to_bytes(to_the_r(a), p),
          .cert_hash = cert_hash(to_the_r(b), p)};
}

}  // namespace

bool is_plausible(uint32_t exponent, const primenet::PrpResult& result) {
  if (exponent > largest_repeated_test) return true;
  const mpz_class residue = fermat_residue(squared(3, exponent, exponent), exponent);
  return result.probable_prime == (residue == 1) && has_res64(residue, result.res64);
}

Task cert_from(const Proof& proof) {
  std::istringstream file(proof.received);
  const ProofHeader header = read_proof_header(file);
  const uint32_t p = header.exponent;
  if (p != proof.exponent) throw BadProof("it is of another number");
  Pacer pacer;
  const Claim claim = reduce_proof(*gmp::open(p), header, file, pacer);
  if (squared(claim.a, claim.squarings, p) != claim.b) throw BadProof("its last equation does not hold");
  if (!has_res64(fermat_residue(claim.x_p, p), proof.res64)) throw BadProof("it proves another residue");
  return disguised(claim.a, claim.b, claim.squarings, p);
}

Task invented_cert(uint32_t exponent, uint64_t squarings) {
  return disguised(7, squared(7, squarings, exponent), squarings, exponent);
}

}  // namespace gimpsd::practice
