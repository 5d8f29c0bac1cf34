// line = [bounds ";"] keyword "=" [AID ","] fields, where the last field may be a quoted list of known factors.
#include "primenet/assignment.h"

#include <fmt/format.h>
#include <gmpxx.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <deque>

#include "primenet/overloaded.h"
#include "primenet/server_text.h"

namespace gimpsd::primenet {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view digits = "0123456789";

template <typename Error = BadAssignment, typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

// The result always points into the text, even when it is empty.
std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string upper(std::string_view text) { return boost::to_upper_copy(std::string(text)); }

std::deque<std::string_view> split(std::string_view text) {
  std::deque<std::string_view> parts;
  for (size_t comma = 0; comma != std::string_view::npos; text.remove_prefix(comma + 1)) {
    comma = text.find(',');
    parts.push_back(trim(text.substr(0, comma)));
  }
  return parts;
}

uint64_t whole(std::string_view text, std::string_view name, uint64_t most = UINT32_MAX) {
  const auto number = to_number<uint64_t>(text);
  if (!number || *number > most) refuse("{} must be a whole number up to {}, not '{:.40}'", name, most, text);
  return *number;
}

double decimal(std::string_view text, std::string_view name) {
  const auto number = to_number<double>(text);
  if (!number || std::isnan(*number) || *number < 0 || *number > 1000)
    refuse("{} must be from 0 to 1000, not '{:.40}'", name, text);
  return *number;
}

// A P-1 bound may be written as 1e6.
uint64_t bound(std::string_view text, std::string_view name) {
  const auto number = to_number<double>(text);
  if (number && *number >= 0 && *number < 0x1p53 && *number == std::floor(*number)) {
    return static_cast<uint64_t>(*number);
  }
  return whole(text, name, UINT64_MAX);
}

uint32_t exponent(std::string_view text) {
  if (text.starts_with('M') || text.starts_with('m')) text.remove_prefix(1);
  const auto p = to_number<uint64_t>(text);
  if (!p || *p < 3 || *p > largest_exponent) refuse("the exponent must be a prime from 3 to 2^31, not '{:.40}'", text);
  if (mpz_probab_prime_p(mpz_class(*p).get_mpz_t(), 1) == 0) {  // Baillie-PSW, which is exact below 2^64
    refuse("the exponent {0} is not prime, so M{0} is composite", *p);
  }
  return static_cast<uint32_t>(*p);
}

bool is_no_aid(std::string_view text) { return text == "0" || upper(text) == "N/A"; }

// A line cut at its punctuation. The parts point into it.
struct Parts {
  std::string_view bounds;
  std::string_view keyword;
  std::string_view fields;
};

Parts cut(std::string_view line) {
  Parts parts;
  line = trim(line);
  const std::string start = upper(line.substr(0, 2));
  if (const size_t semicolon = line.find(';'); (start == "B1" || start == "B2") && semicolon != line.npos) {
    parts.bounds = line.substr(0, semicolon);
    line.remove_prefix(semicolon + 1);
  }
  line = line.substr(0, std::min({line.find('#'), line.find("//"), line.find("\\\\")}));
  const size_t equals = line.find('=');
  if (equals == line.npos) refuse("it has no '=', unlike a line of work such as PRP=1,2,9973,-1");
  parts.keyword = trim(line.substr(0, equals));
  parts.fields = trim(line.substr(equals + 1));
  return parts;
}

Bounds parse_bounds(std::string_view text) {
  Bounds bounds;
  if (text.empty()) return bounds;
  for (const std::string_view part : split(text)) {
    const size_t equals = part.find('=');
    const std::string name = upper(trim(part.substr(0, equals)));
    if (name != "B1" && name != "B2") refuse("only B1= and B2= may come before ';', not '{:.40}'", part);
    (name == "B1" ? bounds.b1 : bounds.b2) = bound(trim(part.substr(equals + 1)), name);
  }
  return bounds;
}

// What follows the '=', taken from left to right.
class Fields {
 public:
  explicit Fields(std::string_view text) {
    if (const size_t quote = text.find('"'); quote != text.npos) {
      const std::string_view list = text.substr(quote + 1);
      text = trim(text.substr(0, quote));
      if (!list.ends_with('"') || !text.ends_with(',')) refuse("known factors come last, in one pair of quotes");
      text.remove_suffix(1);
      for (const std::string_view factor : split(list.substr(0, list.size() - 1))) {
        if (factor.empty() || factor.find_first_not_of(digits) != factor.npos) {
          refuse("a known factor must be a whole number, not '{:.40}'", factor);
        }
        factors_.push_back(mpz_class(std::string(factor), 10).get_str());
      }
    }
    rest_ = split(text);
  }

  size_t left() const { return rest_.size(); }
  std::string_view peek() const { return rest_.empty() ? "" : rest_.front(); }
  std::string_view take(std::string_view name) {
    if (peek().empty()) refuse("{} is missing", name);
    const std::string_view field = rest_.front();
    rest_.pop_front();
    return field;
  }
  double take_decimal(std::string_view name) { return decimal(take(name), name); }
  uint64_t take_bound(std::string_view name) { return bound(take(name), name); }
  unsigned take_whole(std::string_view name, uint64_t most = UINT32_MAX) {
    return static_cast<unsigned>(whole(take(name), name, most));
  }
  uint32_t take_exponent() { return exponent(take("the exponent")); }
  Factors take_factors() { return std::move(factors_); }

  // k,b,n,c stands for k b^n + c.
  uint32_t take_mersenne_number() {
    if (left() < 4) refuse("the number must be written as 1,2,EXPONENT,-1");
    const auto k = take("k"), b = take("b"), n = take("the exponent"), c = take("c");
    if (k != "1" || b != "2" || c != "-1") {
      refuse<ForeignWork>("{:.40},{:.40},{:.40},{:.40} is not a Mersenne number, which is 1,2,EXPONENT,-1", k, b, n, c);
    }
    return exponent(n);
  }

  void expect_end() const {
    if (!rest_.empty()) refuse("there is a field too many: '{:.40}'", rest_.front());
    if (!factors_.empty()) refuse("this kind of work takes no known factors");
  }

 private:
  std::deque<std::string_view> rest_;
  Factors factors_;
};

constexpr std::string_view bits_field = "the depth of trial factoring";
constexpr std::string_view saved_field = "the number of tests saved";

Assignment parse_prp(Fields& fields, bool double_check) {
  const uint32_t p = fields.left() == 1 ? fields.take_exponent() : fields.take_mersenne_number();
  Prp prp{.double_check = double_check, .known_factors = fields.take_factors()};
  if (fields.left()) {
    prp.bits = fields.take_decimal(bits_field);
    prp.tests_saved = fields.take_decimal(saved_field);
  }
  if (fields.left()) {
    prp.base = fields.take_whole("the base");
    prp.residue_type = fields.take_whole("the residue type");
  }
  return {p, prp};
}

Assignment parse_lucas_lehmer(Fields& fields, bool double_check) {
  const uint32_t p = fields.take_exponent();
  LucasLehmer test{.double_check = double_check};
  if (fields.left()) test.bits = fields.take_decimal(bits_field);
  if (fields.left()) test.p_minus_1_done = fields.take_whole("whether P-1 is done", 1) == 1;
  return {p, test};
}

Assignment parse_pfactor(Fields& fields) {
  const bool old_form = fields.left() <= 4;
  const uint32_t p = old_form ? fields.take_exponent() : fields.take_mersenne_number();
  Pfactor work{.bits = fields.take_decimal(bits_field), .known_factors = fields.take_factors()};
  if (old_form) {
    work.tests_saved = fields.take_whole("whether it is for a double check") ? 1 : 1.3;
  } else {
    work.tests_saved = fields.take_decimal(saved_field);
  }
  return {p, work};
}

Assignment parse_pminus1(Fields& fields) {
  const uint32_t p = fields.take_mersenne_number();
  Pminus1 work{.b1 = fields.take_bound("B1"), .b2 = fields.take_bound("B2"), .known_factors = fields.take_factors()};
  // Where the depth is unknown, mprime writes the start of stage 2 in its place.
  constexpr double deepest = 300;
  const bool lacks_depth = fields.left() == 1 && to_number<double>(fields.peek()) > deepest;
  if (fields.left() && !lacks_depth) work.bits = fields.take_decimal(bits_field);
  if (fields.left()) work.b2_start = fields.take_bound("the start of stage 2");
  return {p, work};
}

Assignment parse_trial_factoring(Fields& fields) {
  const uint32_t p = fields.take_exponent();
  TrialFactoring work{.from_bits = fields.take_decimal("the first bit level"), .known_factors = fields.take_factors()};
  if (fields.left()) {
    work.to_bits = fields.take_decimal("the last bit level");
    if (work.to_bits <= work.from_bits) refuse("the last bit level must be above the first");
  }
  return {p, work};
}

Assignment parse_cert(Fields& fields) {
  const uint32_t p = fields.take_mersenne_number();
  const Cert cert{fields.take_whole("the number of squarings", p)};
  if (cert.squarings == 0) refuse("the number of squarings must not be 0");
  return {p, cert};
}

Assignment parse_work(std::string_view keyword, Fields& fields) {
  const std::string name = upper(keyword);
  if (name == "PRP" || name == "PRPDC") return parse_prp(fields, name == "PRPDC");
  if (name == "TEST" || name == "DOUBLECHECK") return parse_lucas_lehmer(fields, name == "DOUBLECHECK");
  if (name == "PFACTOR") return parse_pfactor(fields);
  if (name == "PMINUS1") return parse_pminus1(fields);
  if (name == "FACTOR") return parse_trial_factoring(fields);
  if (name == "CERT") return parse_cert(fields);
  if (name == "ECM" || name == "ECM2" || name == "PPLUS1" || name == "ADVANCEDTEST") {
    refuse<ForeignWork>("{} is work for another program", keyword);
  }
  refuse("'{:.40}' is not a kind of work that gimpsd knows", keyword);
}

// mprime notes its choice of transform after the AID.
bool is_mprime_note(std::string_view field) {
  const std::string start = upper(field.substr(0, 5));
  return start.starts_with("FFT=") || start.starts_with("FFT2=") || start.starts_with("EXT=");
}

std::string last_field(const Factors& factors) {
  return factors.empty() ? "" : fmt::format(",\"{}\"", fmt::join(factors, ","));
}

std::string prefix(const Bounds& bounds) {
  std::vector<std::string> parts;
  if (bounds.b1) parts.push_back(fmt::format("B1={}", bounds.b1));
  if (bounds.b2) parts.push_back(fmt::format("B2={}", bounds.b2));
  return parts.empty() ? "" : fmt::format("{};", fmt::join(parts, ","));
}

bool is_proper_divisor(const Factors& factors, uint32_t p) {
  mpz_class product = 1;
  for (const std::string& text : factors) {
    const mpz_class factor(text, 10);
    if (factor <= 1) return false;
    product *= factor;
  }
  mpz_class power;
  mpz_powm_ui(power.get_mpz_t(), mpz_class(2).get_mpz_t(), p, product.get_mpz_t());
  return power == 1 && mpz_sizeinbase(product.get_mpz_t(), 2) < p;
}

std::optional<std::string> why_not(const Prp& test) {
  if (test.base != 0 && test.base != 3) return fmt::format("gimpsd tests to base 3, not {}", test.base);
  const unsigned ours = test.known_factors.empty() ? 1 : 5;  // Without factors, type 5 is type 1.
  if (test.residue_type == 0 || test.residue_type == ours || test.residue_type == 5) return std::nullopt;
  return fmt::format("gimpsd computes residue type {}, not {}", ours, test.residue_type);
}

}  // namespace

Assignment parse_assignment(std::string_view line) {
  const Parts parts = cut(line);
  Fields fields(parts.fields);
  // An AID can consist of decimal digits, so only its length tells it from a first field.
  const bool has_aid = is_hex128(fields.peek());
  const bool never_register = fields.left() > 1 && is_no_aid(fields.peek());
  const std::string_view aid = has_aid || never_register ? fields.take("the key") : "";
  if (fields.peek().size() > 20 && !is_mprime_note(fields.peek()) && fields.left() > 1 && aid.empty()) {
    refuse("a key must be 32 hex digits, or N/A");
  }
  while (is_mprime_note(fields.peek())) fields.take("a note");

  Assignment assignment = parse_work(parts.keyword, fields);
  fields.expect_end();
  if (has_aid) assignment.aid = upper(aid);
  assignment.never_register = never_register;
  assignment.bounds = parse_bounds(parts.bounds);
  return assignment;
}

std::string to_line(const Assignment& assignment) {
  const std::string aid = !assignment.aid.empty() ? assignment.aid + "," : assignment.never_register ? "N/A," : "";
  const std::string p = fmt::format("{}{}", aid, assignment.exponent);
  const std::string number = fmt::format("{}1,2,{},-1", aid, assignment.exponent);
  const auto print = Overloaded{
      [&](const Prp& w) {
        return fmt::format("{}={},{},{}{}{}", w.double_check ? "PRPDC" : "PRP", number, w.bits, w.tests_saved,
                           w.base || w.residue_type ? fmt::format(",{},{}", w.base, w.residue_type) : "",
                           last_field(w.known_factors));
      },
      [&](const LucasLehmer& w) {
        return fmt::format("{}={},{},{:d}", w.double_check ? "DoubleCheck" : "Test", p, w.bits, w.p_minus_1_done);
      },
      [&](const Pfactor& w) {
        return fmt::format("Pfactor={},{},{}{}", number, w.bits, w.tests_saved, last_field(w.known_factors));
      },
      [&](const Pminus1& w) {
        return fmt::format("Pminus1={},{},{}{}{}{}", number, w.b1, w.b2,
                           w.bits > 0 || w.b2_start ? fmt::format(",{}", w.bits) : "",
                           w.b2_start ? fmt::format(",{}", w.b2_start) : "", last_field(w.known_factors));
      },
      [&](const TrialFactoring& w) {
        return fmt::format("Factor={},{}{}{}", p, w.from_bits, w.to_bits > 0 ? fmt::format(",{}", w.to_bits) : "",
                           last_field(w.known_factors));
      },
      [&](const Cert& w) { return fmt::format("Cert={},{}", number, w.squarings); }};
  return prefix(assignment.bounds) + std::visit(print, assignment.work);
}

std::string with_aid(std::string_view line, std::string_view aid) {
  const std::string_view fields = cut(line).fields;
  const size_t comma = fields.find(',');
  const std::string_view first = trim(fields.substr(0, comma));
  const size_t start = fields.data() - line.data();
  const size_t rest = is_hex128(first) || is_no_aid(first) ? start + comma + 1 : start;
  return fmt::format("{}{}{}{}", line.substr(0, start), aid, aid.empty() ? "" : ",", line.substr(rest));
}

std::string describe(const Assignment& assignment) {
  const auto kind = Overloaded{
      [](const Prp& w) {
        return fmt::format("PRP {}{}", w.double_check ? "double check" : "test",
                           w.known_factors.empty() ? "" : " of the cofactor");
      },
      [](const LucasLehmer& w) { return fmt::format("Lucas-Lehmer {}", w.double_check ? "double check" : "test"); },
      [](const Pfactor&) { return std::string("P-1 factoring"); },
      [](const Pminus1& w) { return fmt::format("P-1 factoring (B1 {}, B2 {})", w.b1, w.b2); },
      [](const TrialFactoring& w) { return fmt::format("trial factoring (from {} bits)", w.from_bits); },
      [](const Cert&) { return std::string("certification"); }};
  return fmt::format("{} of M{}", std::visit(kind, assignment.work), assignment.exponent);
}

Factors known_factors(const Assignment& assignment) {
  const auto of = [](const auto& work) -> Factors {
    if constexpr (requires { work.known_factors; }) return work.known_factors;
    return {};
  };
  return std::visit(of, assignment.work);
}

std::optional<std::string> why_not_runnable(const Assignment& assignment) {
  if (is_cert(assignment) && assignment.aid.empty()) return "a certification needs its assignment key";
  if (const Factors known = known_factors(assignment);
      !known.empty() && !is_proper_divisor(known, assignment.exponent)) {
    return fmt::format("the known factors are not a proper divisor of M{}", assignment.exponent);
  }
  const auto* trial = std::get_if<TrialFactoring>(&assignment.work);
  if (trial && (trial->from_bits >= most_factor_bits || trial->to_bits > most_factor_bits)) {
    return fmt::format("trial factoring goes up to {} bits", most_factor_bits);
  }
  const auto* given = std::get_if<Pminus1>(&assignment.work);
  if (const Bounds bounds = given ? Bounds{given->b1, given->b2} : assignment.bounds;
      bounds.b1 > largest_b1 || bounds.b2 > largest_b2) {
    return fmt::format("P-1 goes up to B1 = {} and B2 = {}", largest_b1, largest_b2);
  }
  const auto* prp = std::get_if<Prp>(&assignment.work);
  return prp ? why_not(*prp) : std::nullopt;
}

}  // namespace gimpsd::primenet
