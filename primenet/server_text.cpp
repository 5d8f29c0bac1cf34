#include "primenet/server_text.h"

#include <algorithm>

namespace gimpsd::primenet {
namespace {

constexpr size_t credential_digits = 32;
constexpr size_t longest_line = 400;

size_t leading_hex_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789abcdefABCDEF"), text.size());
}

}  // namespace

std::string mask_credentials(std::string_view text) {
  std::string masked;
  while (!text.empty()) {
    const std::string_view run = text.substr(0, std::max<size_t>(leading_hex_digits(text), 1));
    const bool is_number = run.find_first_not_of("0123456789") == run.npos;
    const bool is_credential = run.size() == credential_digits || (run.size() > credential_digits && !is_number);
    masked.append(is_credential ? run.substr(0, 4) : run).append(is_credential ? "..." : "");
    text.remove_prefix(run.size());
  }
  return masked;
}

std::string harmless_line(std::string_view text) {
  std::string line;
  for (const unsigned char byte : mask_credentials(text)) {
    if (line.size() == longest_line) return line + "...";
    if (byte > ' ') {
      line += byte <= '~' ? static_cast<char>(byte) : '?';
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

bool is_hex128(std::string_view text) {
  return text.size() == credential_digits && leading_hex_digits(text) == credential_digits;
}

}  // namespace gimpsd::primenet
