// The descriptor of P-1 factoring. It has two forms of line, of which the first leaves the bounds to us:
//
//   Pfactor=[AID,]1,2,p,-1,bits,tests_saved[,"known factors"]
//   Pminus1=[AID,]1,2,p,-1,B1,B2[,bits[,B2_start]][,"known factors"]
#include <fmt/format.h>

#include <algorithm>

#include "primenet/checksum.h"
#include "primenet/kind.h"
#include "primenet/line_fields.h"
#include "primenet/reply_fields.h"
#include "primenet/result_json.h"
#include "primenet/work_parameters.h"

namespace gimpsd::primenet {
namespace {

// PrimeNet's numbers for the work and for its results.
constexpr unsigned pminus1_type = 3, pfactor_type = 4;
constexpr unsigned factor_result = 2, no_factor_result = 5;

// A line of this kind is a Pminus1 if the first of these returns one, and a Pfactor otherwise.
const Pminus1* with_given_bounds(const Assignment& line) { return std::get_if<Pminus1>(&line.work); }
const Pfactor& pfactor_of(const Assignment& line) { return std::get<Pfactor>(line.work); }
const Pminus1Result& outcome_of(const Result& result) { return std::get<Pminus1Result>(result.outcome); }

// Old versions of Prime95 wrote Pfactor=p,bits,is_for_a_double_check.
Assignment read_pfactor(LineFields& fields) {
  const bool old_form = fields.left() <= 4;
  const uint32_t p = old_form ? fields.take_exponent() : fields.take_mersenne_number();
  Pfactor search{.bits = fields.take_bits(), .known_factors = fields.take_factors()};
  if (old_form) {
    search.tests_saved = fields.take_whole("whether it is for a double check") ? 1 : 1.3;
  } else {
    search.tests_saved = fields.take_tests_saved();
  }
  return {p, search};
}

Assignment read_pminus1(LineFields& fields) {
  const uint32_t p = fields.take_mersenne_number();
  Pminus1 search{.b1 = fields.take_bound("B1"), .b2 = fields.take_bound("B2"), .known_factors = fields.take_factors()};
  // If the depth of trial factoring is unknown, mprime writes the start of stage 2 in its place.
  constexpr double deepest = 300;
  const bool lacks_depth = fields.left() == 1 && to_number<double>(fields.peek()) > deepest;
  if (fields.left() && !lacks_depth) search.bits = fields.take_bits();
  if (fields.left()) search.b2_start = fields.take_bound("the start of stage 2");
  return {p, search};
}

class Pminus1Descriptor final : public KindDescriptor {
 public:
  std::string_view worktype() const override { return "P-1"; }
  std::string_view name() const override { return "P-1 factoring"; }

  std::optional<Assignment> read_line(std::string_view keyword, LineFields& fields) const override {
    if (keyword == "PFACTOR") return read_pfactor(fields);
    if (keyword == "PMINUS1") return read_pminus1(fields);
    return std::nullopt;
  }

  std::string write_line(const Assignment& line) const override {
    const std::string number = aid_and_mersenne_number(line), known = known_factors_field(known_factors(line));
    if (const Pminus1* given = with_given_bounds(line)) {
      return fmt::format("Pminus1={},{},{}{}{}{}", number, given->b1, given->b2,
                         given->bits > 0 || given->b2_start ? fmt::format(",{}", given->bits) : "",
                         given->b2_start ? fmt::format(",{}", given->b2_start) : "", known);
    }
    return fmt::format("Pfactor={},{},{}{}", number, pfactor_of(line).bits, pfactor_of(line).tests_saved, known);
  }

  std::string describe_line(const Assignment& line) const override {
    const Pminus1* given = with_given_bounds(line);
    return given ? fmt::format("{} (B1 {}, B2 {})", name(), given->b1, given->b2) : std::string(name());
  }

  Factors known_factors(const Assignment& line) const override {
    const Pminus1* given = with_given_bounds(line);
    return given ? given->known_factors : pfactor_of(line).known_factors;
  }

  std::optional<std::string> why_not_runnable(const Assignment& line) const override {
    return primenet::why_not_runnable(p_minus_1_terms(line).bounds);
  }

  FactoringWanted factoring_wanted(const Assignment& line) const override {
    if (const Pminus1* given = with_given_bounds(line))
      return {.p_minus_1 = Pminus1Terms{{given->b1, given->b2}, given->bits}};
    return {.p_minus_1 = p_minus_1_to_save(pfactor_of(line).tests_saved, line, pfactor_of(line).bits)};
  }

  std::optional<Assignment> after_first_step(Assignment) const override { return std::nullopt; }

  std::optional<Assignment> read_assignment(unsigned type, const ReplyFields& reply) const override {
    const auto line = [&](const char* keyword, const std::string& first, const std::string& second) {
      return parse_assignment(fmt::format("{}={},{},{}{}", keyword, reply.aid_and_mersenne_number(), first, second,
                                          reply.known_factors_field()));
    };
    if (type == pminus1_type) return line("Pminus1", reply.numeral("B1"), reply.numeral("B2", "0"));
    if (type == pfactor_type) return line("Pfactor", reply.numeral("sf", "0"), reply.numeral("saved", "1"));
    return std::nullopt;
  }

  void add_to_registration(Query& query, const Assignment& line) const override {
    const Pminus1* given = with_given_bounds(line);
    query.add("w", given ? pminus1_type : pfactor_type);
    add_number_to_register(query, line.exponent);
    if (given) {
      query.add("B1", given->b1).add("B2", unless_zero(given->b2));
    } else {
      query.add("sf", pfactor_of(line).bits).add("saved", pfactor_of(line).tests_saved);
    }
  }

  void add_to_report(Query& query, const Result& result, const Json&) const override {
    const Pminus1Result& search = outcome_of(result);
    add_number_to_report(query, result.exponent).add("r", search.factors.empty() ? no_factor_result : factor_result);
    // Without a factor the server wants both bounds, even if there was no stage 2.
    const uint64_t b2 = search.factors.empty() ? std::max(search.b1, search.b2) : search.b2;
    query.add("B1", search.b1).add("B2", unless_zero(b2));
    add_any_factors(query, search.factors);
  }

  std::vector<std::string_view> json_worktypes() const override { return {"P-1", "PM1"}; }

  Json write_result(const Result& result) const override {
    const Pminus1Result& search = outcome_of(result);
    Json line = start_factoring_line(result, search.factors, "P-1");
    line["b1"] = search.b1;
    if (search.b2 > 0) line["b2"] = search.b2;
    if (result.gerbicz_errors > 0) line["errors"] = {{"gerbicz", result.gerbicz_errors}};
    return line;
  }

  WorkResult read_result(const Json& line) const override {
    const Factors factors = read_factors(line);
    return Pminus1Result{read_optional_number<uint64_t>(line, "b1", "B1"),
                         read_optional_number<uint64_t>(line, "b2", "B2"), factors};
  }

  std::optional<ChecksumFields> checksum_fields(const Json& line) const override {
    return ChecksumFields{"PM1", checksum_text(line, "b1"), checksum_text(line, "b2"), ""};
  }

  ResultSummary summarize(const Result& result) const override {
    const Factors& factors = outcome_of(result).factors;
    return {.verdict = factors.empty() ? Verdict::no_factor : Verdict::factor, .factors = factors};
  }

  std::string describe_result(const Result& result) const override {
    const Pminus1Result& search = outcome_of(result);
    return fmt::format("has {} by P-1 with B1 {}{}", factors_in_words(search.factors), search.b1,
                       search.b2 > 0 ? fmt::format(" and B2 {}", search.b2) : "");
  }

  // P-1 has a later step only when it comes before a test.
  Work work_behind(const Result& result, bool more_steps) const override {
    if (more_steps) return Prp{.tests_saved = 1, .known_factors = result.known_factors};
    return Pminus1{.b1 = outcome_of(result).b1, .b2 = outcome_of(result).b2, .known_factors = result.known_factors};
  }
};

}  // namespace

const KindDescriptor& p_minus_1_descriptor() {
  static const Pminus1Descriptor kind;
  return kind;
}

}  // namespace gimpsd::primenet
