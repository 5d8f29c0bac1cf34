// The practice server's rules for CERTs.
#include "daemon/practice/kind.h"
#include "daemon/practice/result_lines.h"

namespace gimpsd::practice {
namespace {

using namespace primenet;

class CertRules final : public KindRules {
 public:
  // A CERT is handed out only to a request that asks for one.
  bool suits_preference(const Assignment&, unsigned /*preference*/) const override { return false; }

  std::string assignment_fields(const Assignment& assignment) const override {
    return fmt::format("w=200\nns={}\n", std::get<Cert>(assignment.work).squarings);
  }

  std::optional<Work> work_to_register(unsigned /*work_type*/, const Parameters&) const override {
    return std::nullopt;
  }

  bool can_yield(WorkKind kind) const override { return kind == WorkKind::cert; }

  bool is_closed_by(const Assignment&, const Result&) const override { return true; }

  void expect_agreement(const Parameters& in, const Result& result) const override {
    const auto& cert = std::get<CertResult>(result.outcome);
    expect_mersenne_form(in);
    in.expect("r", "200");
    in.expect("s3", cert.sha3_hash);
    expect_error_code(in);
  }

  std::optional<ChecksumPart> checksum_part(const std::string& /*line*/) const override { return std::nullopt; }

  // A CERT is checked against the hash in its task instead.
  bool is_plausible(const Result&) const override { return true; }
};

}  // namespace

const KindRules& cert_rules() {
  static const CertRules rules;
  return rules;
}

}  // namespace gimpsd::practice
