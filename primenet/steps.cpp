#include "primenet/steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "primenet/overloaded.h"

namespace gimpsd::primenet {
namespace {

// How far Prime95 factors before a test, which pays on any device. A level gains in proportion to p^2 and costs in
// proportion to 2^bits / p, hence three bits for each doubling of p.
unsigned depth_before_a_test(uint32_t p) {
  constexpr std::array millions_from_66_bits{23.39, 29.69, 38.3,  48.8,  60.94, 77.91, 96.83, 120.0, 153.4,
                                             199.5, 253.5, 322.1, 408.4, 516.8, 662.0, 842.0, 1071.0};
  const auto passed = std::ranges::lower_bound(millions_from_66_bits, p / 1e6) - millions_from_66_bits.begin();
  if (passed > 0) return static_cast<unsigned>(65 + passed);
  return static_cast<unsigned>(std::clamp(3 * std::log2(p) - 7, 0.0, 40.0));  // GIMPS has factored all of these.
}

// All the trial factoring that is wanted. A test that does not say how far its number is factored wants none.
BitRange whole_range(const Assignment& assignment) {
  constexpr unsigned further_on_a_gpu = 4;
  const unsigned depth = depth_before_a_test(assignment.exponent);
  const auto before_a_test = [&](double bits) {
    return bits > 0 && known_factors(assignment).empty() ? BitRange{static_cast<unsigned>(bits), depth} : BitRange{};
  };
  const auto of = Overloaded{[&](const Prp& test) { return before_a_test(test.bits); },
                             [&](const LucasLehmer& test) { return before_a_test(test.bits); },
                             [&](const TrialFactoring& work) {
                               const auto from = static_cast<unsigned>(work.from_bits);
                               const auto to = static_cast<unsigned>(std::ceil(work.to_bits));
                               return BitRange{from, to > 0 ? to : std::max(from + 1, depth + further_on_a_gpu)};
                             },
                             [](const auto&) { return BitRange{}; }};
  return std::visit(of, assignment.work);
}

std::optional<Assignment> after_first_step(Assignment line) {
  const WorkKind kind = kind_of(line);
  auto* prp = std::get_if<Prp>(&line.work);
  auto* lucas_lehmer = std::get_if<LucasLehmer>(&line.work);
  if (kind == WorkKind::trial_factoring) {
    const unsigned reached = bit_range(line).to;
    if (auto* work = std::get_if<TrialFactoring>(&line.work)) {
      if (reached == whole_range(line).to) return std::nullopt;
      work->from_bits = reached;
    }
    if (prp) prp->bits = reached;
    if (lucas_lehmer) lucas_lehmer->bits = reached;
    return line;
  }
  if (kind != WorkKind::p_minus_1 || (!prp && !lucas_lehmer)) return std::nullopt;
  if (prp) prp->tests_saved = 0;
  if (lucas_lehmer) lucas_lehmer->p_minus_1_done = true;
  line.bounds = {};
  return line;
}

}  // namespace

WorkKind kind_of(const Assignment& assignment) {
  using enum WorkKind;
  if (const BitRange range = whole_range(assignment); range.from < range.to) return trial_factoring;
  const bool has_bounds = assignment.bounds != Bounds{};
  const auto of =
      Overloaded{[&](const Prp& test) { return test.tests_saved > 0 || has_bounds ? p_minus_1 : prp; },
                 [&](const LucasLehmer& test) { return !test.p_minus_1_done || has_bounds ? p_minus_1 : lucas_lehmer; },
                 [](const Cert&) { return cert; }, [](const auto&) { return p_minus_1; }};
  return std::visit(of, assignment.work);
}

WorkKind kind_of(const Result& result) {
  using enum WorkKind;
  return std::visit(
      Overloaded{[](const PrpResult&) { return prp; }, [](const CertResult&) { return cert; },
                 [](const LucasLehmerResult&) { return lucas_lehmer; }, [](const Pminus1Result&) { return p_minus_1; },
                 [](const TrialFactoringResult&) { return trial_factoring; }},
      result.outcome);
}

std::string_view worktype(WorkKind kind) {
  return std::array{"TF", "P-1", "PRP", "LL", "CERT"}.at(static_cast<size_t>(kind));
}

std::string describe_step(const Assignment& assignment) {
  if (!after_first_step(assignment) || std::holds_alternative<TrialFactoring>(assignment.work))
    return describe(assignment);
  const char* step = kind_of(assignment) == WorkKind::p_minus_1 ? "P-1" : "trial";
  return fmt::format("{} factoring before the {}", step, describe(assignment));
}

BitRange bit_range(const Assignment& assignment) {
  constexpr unsigned bits_of_few_candidates = 32;
  const auto [from, to] = whole_range(assignment);
  const unsigned quickly_reached = static_cast<unsigned>(std::bit_width(assignment.exponent)) + bits_of_few_candidates;
  return {from, std::min(to, std::max(from + 1, quickly_reached))};
}

Pminus1Terms p_minus_1_terms(const Assignment& assignment) {
  const auto worth = [&](double bits, double tests) {
    return Pminus1Terms{assignment.bounds, bits, tests > 0 ? tests : 1};
  };
  const auto of = Overloaded{[&](const Prp& test) { return worth(test.bits, test.tests_saved); },
                             [&](const LucasLehmer& test) { return worth(test.bits, test.double_check ? 1 : 1.3); },
                             [&](const Pfactor& work) { return worth(work.bits, work.tests_saved); },
                             [](const Pminus1& work) { return Pminus1Terms{{work.b1, work.b2}, work.bits}; },
                             [](const auto&) { return Pminus1Terms{}; }};
  return std::visit(of, assignment.work);
}

std::vector<Assignment> steps(const Assignment& assignment) {
  std::vector<Assignment> lines{assignment};
  while (auto next = after_first_step(lines.back())) lines.push_back(std::move(*next));
  return lines;
}

std::optional<Assignment> what_remains(const Assignment& assignment, const Result& result) {
  return kind_of(result) == kind_of(assignment) && factors_found(result).empty() ? after_first_step(assignment)
                                                                                 : std::nullopt;
}

}  // namespace gimpsd::primenet
