// A request's parameters, checked as they are read. What is missing or malformed throws std::invalid_argument.
#pragma once

#include <cctype>
#include <cstdint>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "daemon/net/url.h"
#include "primenet/server_text.h"

namespace gimpsd::practice {

class Parameters {
 public:
  explicit Parameters(std::string_view target) : values_(net::query_parameters(target)) {}

  bool has(const std::string& name) const { return !optional_text(name).empty(); }

  std::string optional_text(const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? "" : found->second;
  }

  std::string text(const std::string& name, size_t shortest = 1, size_t longest = 2000) const {
    std::string value = optional_text(name);
    require(value.size() >= shortest && value.size() <= longest, name);
    return value;
  }

  // A text of letters, digits and the given marks.
  std::string words(const std::string& name, std::string_view marks, size_t shortest, size_t longest) const {
    std::string value = text(name, shortest, longest);
    for (const char c : value)
      require(std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != marks.npos, name);
    return value;
  }

  std::string hex128(const std::string& name) const {
    require(primenet::is_hex128(text(name)), name);
    return text(name);
  }

  template <typename Number = unsigned>
  Number number(const std::string& name, Number least = 0, Number most = std::numeric_limits<Number>::max()) const {
    const auto value = primenet::to_number<Number>(text(name));
    require(value && *value >= least && *value <= most, name);
    return *value;
  }

  void expect(const std::string& name, const std::string& value) const { require(optional_text(name) == value, name); }

 private:
  static void require(bool valid, const std::string& name) {
    if (!valid) throw std::invalid_argument("parameter " + name + " is missing or wrong");
  }

  std::map<std::string, std::string> values_;
};

}  // namespace gimpsd::practice
