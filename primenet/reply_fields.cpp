#include "primenet/reply_fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "primenet/reply.h"

namespace gimpsd::primenet {
namespace {

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  line.remove_prefix(std::min(line.find_first_not_of(" \r"), line.size()));
  return line.substr(0, line.find_last_not_of(" \r") + 1);
}

}  // namespace

ReplyFields::ReplyFields(std::string_view body) {
  if (body.size() > max_reply_bytes) throw MalformedReply("the reply is larger than 1 MiB");
  std::string* last_value = nullptr;
  while (!body.empty()) {
    const std::string_view line = take_line(body);
    if (line == "==END==") return;
    const auto name_end = std::ranges::find_if(line, [](unsigned char c) { return std::isalnum(c) == 0; });
    if (name_end != line.begin() && name_end != line.end() && *name_end == '=') {
      last_value = &(values_[std::string(line.begin(), name_end)] = std::string(name_end + 1, line.end()));
    } else if (last_value != nullptr && !line.empty()) {
      last_value->append("\n").append(line);
    }
  }
  // The end mark is required, since a number that was cut short would still parse.
  throw MalformedReply(has("pnErrorResult") ? "the reply was cut short" : "the reply is not PrimeNet's");
}

std::string ReplyFields::text(const std::string& name, const std::string& otherwise) const {
  const auto found = values_.find(name);
  return found == values_.end() || found->second.empty() ? otherwise : found->second;
}

std::string ReplyFields::aid() const {
  if (!is_hex128(text("k"))) throw MalformedReply("the reply has no valid AID");
  return text("k");
}

std::string ReplyFields::numeral(const std::string& name, const std::string& otherwise) const {
  std::string value = text(name, otherwise);
  if (!to_number<double>(value)) throw BadAssignment(fmt::format("its field {} is not a number", name));
  return value;
}

std::string ReplyFields::aid_and_exponent() const { return fmt::format("{},{}", aid(), numeral("n")); }

std::string ReplyFields::aid_and_mersenne_number() const {
  return fmt::format("{},{},{},{},{}", aid(), numeral("A", "1"), numeral("b", "2"), numeral("n"), numeral("c", "-1"));
}

std::string ReplyFields::known_factors_field() const {
  if (text("kf").find_first_not_of("0123456789,") != std::string::npos) {
    throw BadAssignment("its field kf is not a list of numbers");
  }
  return has("kf") ? fmt::format(",\"{}\"", text("kf")) : "";
}

}  // namespace gimpsd::primenet
