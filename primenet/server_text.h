// Text that comes from the server, made safe to use.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace gimpsd::primenet {

// AIDs and GUIDs are credentials, so a run of 32 or more hex digits keeps only four. A longer one that is all decimal
// is a number, such as a factor, and stays.
std::string mask_credentials(std::string_view text);

// One short line of printable ASCII, with its AIDs masked.
std::string harmless_line(std::string_view text);

// Whether the text has the form of an AID, a GUID or an MD5: 32 hex digits.
bool is_hex128(std::string_view text);

// None unless the whole text is a decimal that the type can hold.
template <typename Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && stop == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace gimpsd::primenet
