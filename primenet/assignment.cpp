// The grammar is: line = [bounds ";"] keyword "=" [AID ","] fields. This file handles all but the fields, which the
// descriptor of the keyword's kind reads and writes.
#include "primenet/assignment.h"

#include <fmt/format.h>
#include <gmpxx.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "primenet/kind.h"
#include "primenet/line_fields.h"
#include "primenet/server_text.h"

namespace gimpsd::primenet {
namespace {

std::string upper(std::string_view text) { return boost::to_upper_copy(std::string(text)); }

bool is_no_aid(std::string_view text) { return text == "0" || upper(text) == "N/A"; }

// The three parts of a line, without any comment at its end. They point into the line.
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
  for (const std::string_view part : split_at_commas(text)) {
    const size_t equals = part.find('=');
    const std::string name = upper(trim(part.substr(0, equals)));
    if (name != "B1" && name != "B2") refuse("only B1= and B2= may come before ';', not '{:.40}'", part);
    (name == "B1" ? bounds.b1 : bounds.b2) = parse_bound(trim(part.substr(equals + 1)), name);
  }
  return bounds;
}

Assignment parse_work(std::string_view keyword, LineFields& fields) {
  const std::string name = upper(keyword);
  for (const WorkKind kind : all_kinds()) {
    if (std::optional<Assignment> assignment = descriptor(kind).read_line(name, fields)) return *std::move(assignment);
  }
  if (name == "ECM" || name == "ECM2" || name == "PPLUS1" || name == "ADVANCEDTEST") {
    refuse<ForeignWork>("{} is work for another program", keyword);
  }
  refuse("'{:.40}' is not a kind of work that gimpsd knows", keyword);
}

// mprime may note its choice of FFT after the AID. Such a field is skipped.
bool is_mprime_note(std::string_view field) {
  const std::string start = upper(field.substr(0, 5));
  return start.starts_with("FFT=") || start.starts_with("FFT2=") || start.starts_with("EXT=");
}

std::string prefix(const Bounds& bounds) {
  std::vector<std::string> parts;
  if (bounds.b1) parts.push_back(fmt::format("B1={}", bounds.b1));
  if (bounds.b2) parts.push_back(fmt::format("B2={}", bounds.b2));
  return parts.empty() ? "" : fmt::format("{};", fmt::join(parts, ","));
}

// Whether the product of the factors divides 2^p - 1 and is less than it.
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

}  // namespace

Assignment parse_assignment(std::string_view line) {
  const Parts parts = cut(line);
  LineFields fields(parts.fields);
  // An AID can consist of decimal digits only, so its length is what distinguishes it from an exponent.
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
  return prefix(assignment.bounds) + descriptor(assignment).write_line(assignment);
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
  return fmt::format("{} of M{}", descriptor(assignment).describe_line(assignment), assignment.exponent);
}

WorkKind kind_of_line(const Assignment& assignment) {
  return std::visit([](const auto& work) { return work.kind; }, assignment.work);
}

Factors known_factors(const Assignment& assignment) { return descriptor(assignment).known_factors(assignment); }

std::optional<std::string> why_not_runnable(const Assignment& assignment) {
  if (const Factors known = known_factors(assignment);
      !known.empty() && !is_proper_divisor(known, assignment.exponent)) {
    return fmt::format("the known factors are not a proper divisor of M{}", assignment.exponent);
  }
  return descriptor(assignment).why_not_runnable(assignment);
}

std::optional<std::string> why_not_runnable(Bounds bounds) {
  if (bounds.b1 <= largest_b1 && bounds.b2 <= largest_b2) return std::nullopt;
  return fmt::format("P-1 goes up to B1 = {} and B2 = {}", largest_b1, largest_b2);
}

}  // namespace gimpsd::primenet
