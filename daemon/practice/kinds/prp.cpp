// The practice server's rules for PRP tests.
#include <boost/algorithm/string/case_conv.hpp>

#include "daemon/practice/checks.h"
#include "daemon/practice/kind.h"
#include "daemon/practice/result_lines.h"
#include "engine/math/factors.h"
#include "engine/math/numbers.h"
#include "engine/work/prp/proof.h"

namespace gimpsd::practice {
namespace {

using namespace primenet;

class PrpRules final : public KindRules {
 public:
  bool suits_preference(const Assignment& assignment, unsigned preference) const override {
    const bool of_a_cofactor = !known_factors(assignment).empty();
    return of_a_cofactor ? preference == 160 || preference == 161 : preference >= 150 && preference <= 156;
  }

  std::string assignment_fields(const Assignment& assignment) const override {
    const auto& test = std::get<Prp>(assignment.work);
    return fmt::format("w=150\nsf={}\nsaved={}\n{}{}", test.bits, test.tests_saved, test.double_check ? "dc=1\n" : "",
                       test.base != 0 ? fmt::format("base={}\nrt={}\n", test.base, test.residue_type) : "");
  }

  std::optional<Work> work_to_register(unsigned work_type, const Parameters& in) const override {
    if (work_type != 150) return std::nullopt;
    expect_mersenne_form(in, "C");
    return Prp{false, in.number<double>("sf"), in.number<double>("saved")};
  }

  bool can_yield(WorkKind kind) const override {
    return kind == WorkKind::trial_factoring || kind == WorkKind::p_minus_1 || kind == WorkKind::prp;
  }

  bool is_closed_by(const Assignment&, const Result& result) const override { return kind_of(result) == WorkKind::prp; }

  void expect_agreement(const Parameters& in, const Result& result) const override {
    const auto& test = std::get<PrpResult>(result.outcome);
    expect_mersenne_form(in);
    in.expect("r", test.probable_prime ? "151" : "150");
    in.expect("rd", test.probable_prime ? "" : test.res64);
    in.expect("rt", test.probable_prime ? "" : result.known_factors.empty() ? "1" : "5");
    in.expect("nkf", unless_zero(result.known_factors.size()));
    in.expect("base", "3");
    in.expect("gbz", "1");
    in.expect("pp", test.proof ? std::to_string(test.proof->power) : "");
    in.expect("ph", test.proof ? test.proof->md5 : "");
    expect_error_code(in);
  }

  std::optional<ChecksumPart> checksum_part(const std::string& line) const override {
    const auto lower = [&](const char* name) { return boost::to_lower_copy(field_of(line, name)); };
    const std::string base = field_of(line, "worktype").substr(4);  // as in "PRP-3"
    return ChecksumPart{"PRP", fmt::format("{};{};{}_{}_{}", lower("res64"), lower("res2048"),
                                           field_of(line, "shift-count"), base, field_of(line, "residue-type"))};
  }

  bool is_plausible(const Result& result) const override {
    const auto& test = std::get<PrpResult>(result.outcome);
    const uint32_t p = result.exponent;
    const std::vector<mpz_class> known = from_decimal(result.known_factors);
    if (p > largest_repeated_test) return true;
    const mpz_class residue = fermat_residue(squared(3, p, p), p);
    return test.probable_prime == is_probable_prime(residue, p, known) && has_res64(residue, test.res64);
  }
};

}  // namespace

const KindRules& prp_rules() {
  static const PrpRules rules;
  return rules;
}

}  // namespace gimpsd::practice
