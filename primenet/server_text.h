// Text that comes from the server, made safe to use.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace gimpsd::primenet {

// One short line of printable ASCII, in which keys and GUIDs, being credentials, keep only their first four digits.
std::string harmless_line(std::string_view text);

// Whether the text has the form of an assignment key, a GUID or an MD5: 32 hex digits.
bool is_hex128(std::string_view text);

// None unless the whole text is a decimal that the type can hold.
template <typename Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && stop == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace gimpsd::primenet
