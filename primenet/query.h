// Builds the query of a URL one parameter at a time, and percent-encodes the values.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>

namespace gimpsd::primenet {

// Turns 0 into an absent value, for a parameter that is left out when it is 0.
template <typename Number>
std::optional<Number> unless_zero(Number number) {
  return number > 0 ? std::optional(number) : std::nullopt;
}

class Query {
 public:
  template <typename Value>
  Query& add(std::string_view name, const Value& value) {
    return add_text(name, fmt::format("{}", value));
  }

  // Adds nothing for an absent value.
  template <typename Value>
  Query& add(std::string_view name, const std::optional<Value>& value) {
    return value ? add(name, *value) : *this;
  }

  const std::string& text() const { return text_; }

 private:
  Query& add_text(std::string_view name, std::string_view value) {
    constexpr std::string_view bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
    text_ += fmt::format("{}{}=", text_.empty() ? "" : "&", name);
    for (const char c : value) {
      text_ += bare.find(c) != bare.npos ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return *this;
  }

  std::string text_;
};

}  // namespace gimpsd::primenet
