// What is expected of a Trial that keeps its default line, a PRP test.
#pragma once

#include <fstream>

#include "engine/math/hash.h"
#include "engine/work/prp/proof.h"
#include "tests/daemon/job/trial.h"

namespace prp_trial {

using namespace gimpsd;
using namespace gimpsd::job;

// The exponent of a Trial. Its blocks have 20 squarings, and it is checked every 400.
inline constexpr uint32_t p = 10'007;
inline const std::string cert_line = "Cert=E17A5C3098BD4E6F92C40B8A61D3F57E,1,2,";

inline const primenet::PrpResult& prp(const Finished& finished) {
  return std::get<primenet::PrpResult>(finished.result.outcome);
}

// The result is right, and has a valid proof of this power.
inline void check_result(const Finished& finished, unsigned power = 3) {
  static const mpz_class x_p = iterate(p, p);
  CHECK(prp(finished).res64 == low_hex(fermat_residue(x_p, p), 64));
  REQUIRE(prp(finished).proof.has_value() == (power > 0));
  if (power == 0) return;
  CHECK(*prp(finished).proof == primenet::ProofSummary{power, md5_hex(read_file(finished.proof))});
  std::ifstream file(finished.proof);
  Pacer pacer;
  const Claim claim = reduce_proof(*gmp::open(p), read_proof_header(file), file, pacer);
  CHECK(claim.x_p == x_p);
  CHECK(iterate(p, claim.squarings, claim.a) == claim.b);
}

}  // namespace prp_trial
