#include "primenet/server_text.h"

#include <algorithm>

namespace gimpsd::primenet {
namespace {

constexpr size_t key_digits = 32;
constexpr size_t longest_line = 400;

size_t leading_hex_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789abcdefABCDEF"), text.size());
}

}  // namespace

std::string harmless_line(std::string_view text) {
  std::string line;
  while (!text.empty() && line.size() < longest_line) {
    if (const size_t digits = leading_hex_digits(text); digits >= key_digits) {
      line.append(text.substr(0, 4)).append("...");
      text.remove_prefix(digits);
      continue;
    }
    const auto byte = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    if (byte > ' ') {
      line += byte <= '~' ? static_cast<char>(byte) : '?';
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  return text.empty() ? line : line + "...";
}

bool is_hex128(std::string_view text) { return text.size() == key_digits && leading_hex_digits(text) == key_digits; }

}  // namespace gimpsd::primenet
