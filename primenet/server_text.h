// Helpers that make text from a server safe to log, and that read numbers and IDs from it.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace gimpsd::primenet {

// AIDs and GUIDs are credentials, so this shortens every run of 32 or more hex digits to its first four. A run of more
// than 32 decimal digits is taken for a number, such as a factor, and is kept.
std::string mask_credentials(std::string_view text);

// Reduces a text to one short line of printable ASCII, and masks its credentials.
std::string harmless_line(std::string_view text);

// Whether the text has the form of an AID, a GUID or an MD5: 32 hex digits.
bool is_hex128(std::string_view text);

// Returns nothing unless the whole text is a decimal number that the type can hold.
template <typename Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && stop == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace gimpsd::primenet
