#include "daemon/job/cost.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "daemon/job/checkpoint_files.h"
#include "engine/math/numbers.h"
#include "engine/work/lucas_lehmer/lucas_check.h"
#include "engine/work/prp/proof.h"
#include "primenet/steps.h"

namespace gimpsd::job {
using primenet::Assignment;

unsigned proof_power(uint32_t exponent, std::optional<unsigned> wanted) {
  return std::min(wanted.value_or(best_proof_power(exponent)), highest_proof_power(exponent));
}

DiskNeed disk_needed(uint32_t exponent, unsigned power) {
  constexpr uint64_t disk_block = 4096;
  constexpr uint64_t checkpoints = CheckpointFiles::verified_kept + 2;  // with an unverified one, and one being written
  const uint64_t residue = byte_size(exponent) + disk_block;
  return {.residues = ((uint64_t{1} << power) - 1) * residue,
          .state = (2 * checkpoints + (power > 0 ? power + 1 : 0)) * residue};
}

// P-1 is taken at the bounds that usually come out best, and at two products for each prime of stage 2.
// A Lucas-Lehmer test is taken with its default check.
Effort effort(const Assignment& assignment) {
  using enum primenet::WorkKind;
  const double p = assignment.exponent;
  switch (kind_of(assignment)) {
    case trial_factoring: {
      const auto [from, to] = bit_range(assignment);
      return {.candidates = (std::exp2(to) - std::exp2(from)) / (2 * p)};
    }
    case p_minus_1: {
      const primenet::Pminus1Terms terms = p_minus_1_terms(assignment);
      const double b1 = terms.bounds.b1 > 0 ? static_cast<double>(terms.bounds.b1) : terms.tests_saved * p / 300;
      const double b2 = terms.bounds.b2 > 0 ? static_cast<double>(terms.bounds.b2) : 30 * b1;
      return {b1 * std::numbers::log2e + 2 * std::max(b2 - b1, 0.0) / std::log(b2 + 2)};
    }
    case cert:
      return {static_cast<double>(std::get<primenet::Cert>(assignment.work).squarings)};
    case lucas_lehmer:
      return {p * squarings_per_iteration(LucasCheck::twice)};
    case prp:
      break;
  }
  return {p};
}

}  // namespace gimpsd::job
