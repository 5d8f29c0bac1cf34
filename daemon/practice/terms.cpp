#include "daemon/practice/terms.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/practice/result_lines.h"
#include "engine/math/numbers.h"
#include "primenet/overloaded.h"
#include "primenet/request.h"

namespace gimpsd::practice {
namespace {

using namespace primenet;

template <typename... Kinds, typename Variant>
bool is_one_of(const Variant& variant) {
  return (std::holds_alternative<Kinds>(variant) || ...);
}

std::string unless_zero(uint64_t number) { return number > 0 ? std::to_string(number) : ""; }
std::string listed(const Factors& factors) { return fmt::to_string(fmt::join(factors, ",")); }

void expect_mersenne_form(const Parameters& in, const std::string& constant_name = "c") {
  in.expect("A", "1");
  in.expect("b", "2");
  in.expect(constant_name, "-1");
}

uint32_t exponent_in(const Parameters& in) {
  const uint32_t p = in.number("n", 3U, largest_primenet_exponent);
  if (!is_exponent(p)) throw std::invalid_argument("parameter n is not prime");
  return p;
}

struct Agreement {
  const Parameters& in;
  const Result& result;

  void expect_error_code() const { in.expect("ec", field_of(in.text("m"), "error-code", "00000000")); }

  void operator()(const PrpResult& prp) const {
    expect_mersenne_form(in);
    in.expect("r", prp.probable_prime ? "151" : "150");
    in.expect("rd", prp.probable_prime ? "" : prp.res64);
    in.expect("rt", prp.probable_prime ? "" : result.known_factors.empty() ? "1" : "5");
    in.expect("nkf", unless_zero(result.known_factors.size()));
    in.expect("base", "3");
    in.expect("gbz", "1");
    in.expect("pp", prp.proof ? std::to_string(prp.proof->power) : "");
    in.expect("ph", prp.proof ? prp.proof->md5 : "");
    expect_error_code();
  }

  void operator()(const CertResult& cert) const {
    expect_mersenne_form(in);
    in.expect("r", "200");
    in.expect("s3", cert.sha3_hash);
    expect_error_code();
  }

  void operator()(const LucasLehmerResult& test) const {
    in.expect("r", test.prime ? "101" : "100");
    in.expect("rd", test.prime ? "" : test.res64);
    in.expect("sc", std::to_string(test.shift));
    expect_error_code();
  }

  void operator()(const Pminus1Result& search) const {
    expect_mersenne_form(in);
    in.expect("r", search.factors.empty() ? "5" : "2");
    in.expect("B1", std::to_string(search.b1));
    in.expect("B2", unless_zero(search.b2 == 0 && search.factors.empty() ? search.b1 : search.b2));
    in.expect("f", listed(search.factors));
  }

  void operator()(const TrialFactoringResult& search) const {
    in.expect("r", search.factors.empty() ? "4" : "1");
    in.expect("sf", std::to_string(search.from_bits));
    in.expect("ef", search.range_complete ? std::to_string(search.to_bits) : "");
    in.expect("f", listed(search.factors));
  }
};

}  // namespace

std::optional<bool> suits_preference(const Assignment& assignment, unsigned preference) {
  const Work& work = assignment.work;
  const bool cofactor = !known_factors(assignment).empty();
  if (preference == 0) return true;
  if (preference == 1 || preference == 2 || preference == 12) return is_one_of<TrialFactoring>(work);
  if (preference == 4) return is_one_of<Pfactor, Pminus1>(work);
  if (preference >= 100 && preference <= 106) return is_one_of<LucasLehmer>(work);
  if (preference >= 150 && preference <= 156) return is_one_of<Prp>(work) && !cofactor;
  if (preference == 160 || preference == 161) return is_one_of<Prp>(work) && cofactor;
  return std::nullopt;
}

std::string assignment_fields(const Assignment& assignment) {
  const auto terms = Overloaded{
      [](const TrialFactoring& w) { return fmt::format("w=2\nsf={}\nef={}\n", w.from_bits, w.to_bits); },
      [](const Pminus1& w) { return fmt::format("w=3\nB1={}\nB2={}\n", w.b1, w.b2); },
      [](const Pfactor& w) { return fmt::format("w=4\nsf={}\nsaved={}\n", w.bits, w.tests_saved); },
      [](const LucasLehmer& w) {
        return fmt::format("w={}\nsf={}\np1={:d}\n", w.double_check ? 101 : 100, w.bits, w.p_minus_1_done);
      },
      [](const Prp& w) {
        return fmt::format("w=150\nsf={}\nsaved={}\n{}{}", w.bits, w.tests_saved, w.double_check ? "dc=1\n" : "",
                           w.base != 0 ? fmt::format("base={}\nrt={}\n", w.base, w.residue_type) : "");
      },
      [](const Cert& w) { return fmt::format("w=200\nns={}\n", w.squarings); }};
  const Factors known = known_factors(assignment);
  return fmt::format("k={}\nA=1\nb=2\nn={}\nc=-1\n{}{}", assignment.aid, assignment.exponent,
                     std::visit(terms, assignment.work), known.empty() ? "" : "kf=" + listed(known) + "\n");
}

std::optional<Assignment> work_to_register(const Parameters& in) {
  const unsigned type = in.number("w");
  if (type == 3 || type == 4 || type == 150) expect_mersenne_form(in, "C");
  const auto decimal = [&](const char* name) { return in.number<double>(name); };
  const uint32_t p = exponent_in(in);
  switch (type) {
    case 2:
      return Assignment{p, TrialFactoring{decimal("sf"), in.has("ef") ? decimal("ef") : 0}};
    case 3:
      return Assignment{p, Pminus1{in.number<uint64_t>("B1"), in.has("B2") ? in.number<uint64_t>("B2") : 0}};
    case 4:
      return Assignment{p, Pfactor{decimal("sf"), decimal("saved")}};
    case 100:
    case 101:
      return Assignment{p, LucasLehmer{type == 101, decimal("sf"), in.number("p1", 0U, 1U) == 1}};
    case 150:
      return Assignment{p, Prp{false, decimal("sf"), decimal("saved")}};
    default:
      return std::nullopt;
  }
}

Result agreed_result(const Parameters& in) {
  Result result = checked_result(in.text("m"));
  if (exponent_in(in) != result.exponent) throw std::invalid_argument("parameter n differs from the JSON");
  in.expect("k", result.aid.empty() ? "0" : result.aid);
  in.number("d", 0U, 1U);
  in.expect("fftlen", unless_zero(result.fft_length));
  std::visit(Agreement{in, result}, result.outcome);
  return result;
}

bool belongs_to(const Result& result, const Assignment& assignment) {
  const Work& work = assignment.work;
  const auto fits = Overloaded{
      [&](const PrpResult&) { return is_one_of<Prp>(work); }, [&](const CertResult&) { return is_one_of<Cert>(work); },
      [&](const LucasLehmerResult&) { return is_one_of<LucasLehmer>(work); },
      [&](const Pminus1Result&) { return is_one_of<Prp, LucasLehmer, Pfactor, Pminus1>(work); },
      [&](const TrialFactoringResult&) { return is_one_of<Prp, LucasLehmer, TrialFactoring>(work); }};
  // `ra` has no place for known factors, so a result may name more than its assignment does.
  const auto is_named = [&](const std::string& factor) { return std::ranges::count(result.known_factors, factor) > 0; };
  return result.exponent == assignment.exponent && std::ranges::all_of(known_factors(assignment), is_named) &&
         std::visit(fits, result.outcome);
}

bool closes(const Result& result, const Assignment& assignment) {
  if (!factors_found(result).empty() || !is_one_of<Pminus1Result, TrialFactoringResult>(result.outcome)) return true;
  if (const auto* range = std::get_if<TrialFactoring>(&assignment.work)) {
    return std::get<TrialFactoringResult>(result.outcome).to_bits >= range->to_bits;
  }
  return !is_one_of<Prp, LucasLehmer>(assignment.work);
}

}  // namespace gimpsd::practice
