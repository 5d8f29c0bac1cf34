// Conversions between values and the text that the database's cells hold.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

namespace gimpsd::store {

inline std::string to_cell(std::optional<double> number) { return number ? fmt::format("{}", *number) : ""; }

// Returns the number with which the text starts, if any.
inline std::optional<double> from_cell(std::string_view text) {
  double number = 0;
  const bool read = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{};
  return read && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

// The names are in the order of the enumeration.
template <typename Enum>
Enum from_name(const auto& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

template <typename Item>
std::string to_words(const std::set<Item>& items) {
  return fmt::to_string(fmt::join(items, " "));
}

template <typename Item>
std::set<Item> from_words(const std::string& words) {
  std::istringstream stream(words);
  return {std::istream_iterator<Item>(stream), {}};
}

}  // namespace gimpsd::store
