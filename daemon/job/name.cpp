#include "daemon/job/name.h"

#include <fmt/format.h>

#include <charconv>
#include <fstream>

#include "engine/math/factors.h"
#include "engine/math/hash.h"
#include "engine/work/prp/proof_file.h"
#include "primenet/steps.h"

namespace gimpsd::job {
namespace fs = std::filesystem;
using primenet::Assignment;
namespace {

std::string tag(const primenet::Factors& known) { return md5_hex(fmt::to_string(fmt::join(known, "/"))).substr(0, 8); }

// The order of the factors counts, since it changes the file's MD5.
bool is_for_other_factors(const fs::path& proof, const primenet::Factors& known) {
  std::ifstream file(proof, std::ios::binary);
  try {
    return file && read_proof_header(file).known_factors != from_decimal(known);
  } catch (const BadProof&) {
    return false;
  }
}

}  // namespace

// Two CERTs of one exponent differ in their start values, and so in their AIDs, which are not for showing.
std::string name(const Assignment& assignment) {
  using enum primenet::WorkKind;
  const uint32_t p = assignment.exponent;
  const primenet::Factors known = known_factors(assignment);
  const std::string cofactor = known.empty() ? "" : "-" + tag(known);
  switch (kind_of(assignment)) {
    case trial_factoring:
      return fmt::format("tf-{}-{}-{}", p, bit_range(assignment).from, bit_range(assignment).to);
    case p_minus_1: {
      const auto [b1, b2] = p_minus_1_terms(assignment).bounds;
      return fmt::format("pm1-{}{}{}", p, b1 > 0 || b2 > 0 ? fmt::format("-{}-{}", b1, b2) : "", cofactor);
    }
    case lucas_lehmer:
      return fmt::format("ll-{}", p);
    case cert:
      return fmt::format("cert-{}-{}-{:.8}", p, std::get<primenet::Cert>(assignment.work).squarings,
                         md5_hex(assignment.aid));
    default:
      return fmt::format("prp-{}{}", p, cofactor);
  }
}

std::string last_name(const Assignment& assignment) { return name(steps(assignment).back()); }

uint32_t exponent_in(const std::string& name) {
  uint32_t exponent = 0;
  std::from_chars(name.data() + (name.find('-') + 1), name.data() + name.size(), exponent);
  return exponent;
}

fs::path proof_file(const fs::path& folder, uint32_t exponent, unsigned power, const primenet::Factors& known_factors) {
  const fs::path plain = folder / fmt::format("{}-{}.proof", exponent, power);
  const fs::path tagged = folder / fmt::format("{}-{}-{}.proof", exponent, power, tag(known_factors));
  return exists(tagged) || is_for_other_factors(plain, known_factors) ? tagged : plain;
}

}  // namespace gimpsd::job
