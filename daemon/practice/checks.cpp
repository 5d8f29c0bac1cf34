#include "daemon/practice/checks.h"

#include <strings.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <sstream>

#include "engine/gmp/reference.h"
#include "engine/math/factors.h"
#include "engine/math/numbers.h"
#include "engine/work/prp/proof.h"

namespace gimpsd::practice {
namespace {

constexpr uint32_t largest_repeated_test = 20'000;
constexpr uint64_t largest_repeated_bound = 100'000;
constexpr uint64_t most_repeated_candidates = 1'000'000;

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

mpz_class power(mpz_class x, const mpz_class& h, const mpz_class& n) {
  mpz_powm(x.get_mpz_t(), x.get_mpz_t(), h.get_mpz_t(), n.get_mpz_t());
  return x;
}

// Each says whether the outcome can be true of M.
struct Judge {
  uint32_t p;
  std::vector<mpz_class> known;

  mpz_class cofactor() const {
    return mersenne(p) / std::accumulate(known.begin(), known.end(), mpz_class(1), std::multiplies{});
  }

  bool operator()(const primenet::CertResult&) const { return true; }

  bool operator()(const primenet::PrpResult& test) const {
    if (p > largest_repeated_test) return true;
    const mpz_class residue = fermat_residue(squared(3, p, p), p);
    return test.probable_prime == is_probable_prime(residue, p, known) && has_res64(residue, test.res64);
  }

  bool operator()(const primenet::LucasLehmerResult& test) const {
    if (p > largest_repeated_test) return true;
    mpz_class s = 4;
    for (uint32_t k = 0; k < p - 2; ++k) s = reduced(s * s - 2, p);
    return test.prime == (s == 0) && has_res64(s, test.res64);
  }

  // One prime at a time, with no pairing.
  bool operator()(const primenet::Pminus1Result& search) const {
    if (!search.factors.empty() || p > largest_repeated_test || std::max(search.b1, search.b2) > largest_repeated_bound)
      return true;
    const mpz_class c = cofactor();
    mpz_class x = power(3, mpz_class(p) * 2, c);
    mpz_class q = 2;
    for (; q <= search.b1; mpz_nextprime(q.get_mpz_t(), q.get_mpz_t())) {
      for (mpz_class rest = search.b1; rest >= q; rest /= q) x = power(x, q, c);
    }
    mpz_class product = x - 1;
    mpz_class x_to_the_q = 1;
    for (mpz_class last = 0; q <= search.b2; last = q, mpz_nextprime(q.get_mpz_t(), q.get_mpz_t())) {
      x_to_the_q = x_to_the_q * power(x, q - last, c) % c;
      product = product * (x_to_the_q - 1) % c;
    }
    return gcd(product, c) == 1 || is_known_prime(c);
  }

  bool operator()(const primenet::TrialFactoringResult& search) const {
    const mpz_class high = mpz_class(1) << search.to_bits;
    if (!search.factors.empty())
      return std::ranges::all_of(from_decimal(search.factors), [&](const mpz_class& f) { return f < high; });
    if (!search.range_complete) return false;
    const mpz_class step = mpz_class(p) * 2;
    if (high / step > most_repeated_candidates) return true;
    for (mpz_class f = ((mpz_class(1) << search.from_bits) / step + 1) * step + 1; f < high; f += step) {
      if (divides_mersenne(f, p) && f != mersenne(p) && is_known_prime(f) && std::ranges::count(known, f) == 0)
        return false;
    }
    return true;
  }
};

}  // namespace

bool is_plausible(const primenet::Result& result) {
  const auto divide = [&](const primenet::Factors& factors) {
    return std::ranges::all_of(from_decimal(factors),
                               [&](const mpz_class& f) { return divides_mersenne(f, result.exponent); });
  };
  return divide(result.known_factors) && divide(factors_found(result)) &&
         std::visit(Judge{result.exponent, from_decimal(result.known_factors)}, result.outcome);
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
