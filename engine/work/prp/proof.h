// Pietrzak's proof that B = A^(2^s) ("Simple Verifiable Delay Functions", 2018), for A = 3, B = x_p and s = p.
//
// The prover gives the middle m = A^(2^(s/2)). The two halves, A to m and m to B, are folded into one claim of half
// the length with a multiplier h that a hash chooses: m^h B = (A^h m)^(2^(s/2)). A proof of power n has n such rounds.
#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/work/common/pacer.h"
#include "engine/work/prp/proof_file.h"

namespace gimpsd {

// The power that makes building and checking cheapest together, and the highest whose points are all distinct.
unsigned best_proof_power(uint32_t p);
unsigned highest_proof_power(uint32_t p);

// The 2^power + 1 iterations that a proof is made from, ascending from 0 to p.
std::vector<uint64_t> proof_points(uint32_t p, unsigned power);

// About how many products it takes to build a proof, and to verify one.
uint64_t products_to_build(unsigned power);
uint64_t products_to_verify(uint32_t p, unsigned power);

// The whole file. `iterate(k)` gives x_k, and is called once for each point after 0, on several threads.
std::string build_proof(Engine& engine, const ProofHeader& header, const std::function<mpz_class(uint64_t)>& iterate,
                        Pacer& pacer);

// What is left after a proof's rounds: x_p is right if b = a^(2^squarings).
struct Claim {
  mpz_class x_p;
  mpz_class a;
  mpz_class b;
  uint64_t squarings = 0;

  bool operator==(const Claim&) const = default;
};

// Runs the rounds, reading on from where read_proof_header() stopped. Throws BadProof if a residue is malformed.
Claim reduce_proof(Engine& engine, const ProofHeader& header, std::istream& file, Pacer& pacer);

}  // namespace gimpsd
