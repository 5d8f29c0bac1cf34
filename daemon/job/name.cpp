#include "daemon/job/name.h"

#include <fmt/format.h>

#include "engine/work/hash.h"
#include "primenet/steps.h"

namespace gimpsd::job {
using primenet::Assignment;

// Two CERTs of one exponent differ in their start values, and so in their keys, which are not for showing.
std::string name(const Assignment& assignment) {
  using enum primenet::WorkKind;
  const uint32_t p = assignment.exponent;
  const primenet::Factors known = known_factors(assignment);
  const std::string cofactor =
      known.empty() ? "" : fmt::format("-{:.8}", md5_hex(fmt::to_string(fmt::join(known, "/"))));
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
                         md5_hex(assignment.key));
    default:
      return fmt::format("prp-{}{}", p, cofactor);
  }
}

std::string last_name(const Assignment& assignment) { return name(steps(assignment).back()); }

std::string proof_name(uint32_t exponent, unsigned power) { return fmt::format("{}-{}.proof", exponent, power); }

}  // namespace gimpsd::job
