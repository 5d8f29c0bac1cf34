// The practice server's rules for Lucas-Lehmer tests.
#include <boost/algorithm/string/case_conv.hpp>

#include "daemon/practice/checks.h"
#include "daemon/practice/kind.h"
#include "daemon/practice/result_lines.h"
#include "engine/math/numbers.h"

namespace gimpsd::practice {
namespace {

using namespace primenet;

class LucasLehmerRules final : public KindRules {
 public:
  bool suits_preference(const Assignment&, unsigned preference) const override {
    return preference >= 100 && preference <= 106;
  }

  std::string assignment_fields(const Assignment& assignment) const override {
    const auto& test = std::get<LucasLehmer>(assignment.work);
    return fmt::format("w={}\nsf={}\np1={:d}\n", test.double_check ? 101 : 100, test.bits, test.p_minus_1_done);
  }

  std::optional<Work> work_to_register(unsigned work_type, const Parameters& in) const override {
    if (work_type != 100 && work_type != 101) return std::nullopt;
    return LucasLehmer{work_type == 101, in.number<double>("sf"), in.number("p1", 0U, 1U) == 1};
  }

  bool can_yield(WorkKind kind) const override {
    return kind == WorkKind::trial_factoring || kind == WorkKind::p_minus_1 || kind == WorkKind::lucas_lehmer;
  }

  bool is_closed_by(const Assignment&, const Result& result) const override {
    return kind_of(result) == WorkKind::lucas_lehmer;
  }

  void expect_agreement(const Parameters& in, const Result& result) const override {
    const auto& test = std::get<LucasLehmerResult>(result.outcome);
    in.expect("r", test.prime ? "101" : "100");
    in.expect("rd", test.prime ? "" : test.res64);
    in.expect("sc", std::to_string(test.shift));
    expect_error_code(in);
  }

  std::optional<ChecksumPart> checksum_part(const std::string& line) const override {
    return ChecksumPart{
        "LL", fmt::format("{};;{}", boost::to_lower_copy(field_of(line, "res64")), field_of(line, "shift-count"))};
  }

  bool is_plausible(const Result& result) const override {
    const auto& test = std::get<LucasLehmerResult>(result.outcome);
    const uint32_t p = result.exponent;
    if (p > largest_repeated_test) return true;
    mpz_class s = 4;
    for (uint32_t k = 0; k < p - 2; ++k) s = reduced(s * s - 2, p);
    return test.prime == (s == 0) && has_res64(s, test.res64);
  }
};

}  // namespace

const KindRules& lucas_lehmer_rules() {
  static const LucasLehmerRules rules;
  return rules;
}

}  // namespace gimpsd::practice
