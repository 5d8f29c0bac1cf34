// Splits the body of a PrimeNet reply into its fields. The body consists of lines of the form name=value, and ends with
// ==END==. A line of any other form continues the value before it.
#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "primenet/server_text.h"

namespace gimpsd::primenet {

// Thrown for a reply that cannot be understood at all, which then counts as a failed contact.
struct MalformedReply : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A field that is empty counts as absent.
class ReplyFields {
 public:
  explicit ReplyFields(std::string_view body);

  bool has(const std::string& name) const { return !text(name).empty(); }
  std::string text(const std::string& name, const std::string& otherwise = "") const;
  template <typename Number = unsigned>
  std::optional<Number> number(const std::string& name) const {
    return to_number<Number>(text(name));
  }
  std::string aid() const;

  // An assignment in a reply is first written as a worktodo line and then parsed, so that it has to pass every check
  // that the user's lines do. These return parts of that line, and throw BadAssignment for a field that is no number.
  std::string numeral(const std::string& name, const std::string& otherwise = "") const;
  std::string aid_and_exponent() const;
  std::string aid_and_mersenne_number() const;
  std::string known_factors_field() const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace gimpsd::primenet
