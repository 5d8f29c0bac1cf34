#include "daemon/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gimpsd::log {
namespace {

constexpr size_t longest_message = 2000;

spdlog::logger& logger() {
  // Never destroyed, since an abandoned worker may still write while the process exits.
  static spdlog::logger* const instance = [] {
    auto* made = new spdlog::logger("gimpsd", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    made->set_pattern("%Y-%m-%d %H:%M:%S %^%-7l%$ %v");
    return made;
  }();
  return *instance;
}

spdlog::level::level_enum convert(Level level) {
  using namespace spdlog::level;
  return std::array{spdlog::level::info, warn, err, off}.at(static_cast<size_t>(level));
}

}  // namespace

void set_level(Level least) { logger().set_level(convert(least)); }

void write(Level level, std::string_view message) {
  if (!logger().should_log(convert(level))) return;
  std::string line = harmless(message);
  if (line.size() > longest_message) line = fmt::format("{:.{}}...", line, longest_message);
  logger().log(convert(level), line);
}

std::string harmless(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t digits = std::min(text.find_first_not_of("0123456789abcdefABCDEF"), text.size());
    const auto first = static_cast<unsigned char>(text.front());
    if (digits >= 32) {
      result.append(text.substr(0, 4)).append("...");
    } else if (std::iscntrl(first) != 0) {
      result += first == '\n' ? "\\n" : fmt::format("\\x{:02x}", first);
    } else {
      result += text.substr(0, std::max<size_t>(digits, 1));
    }
    text.remove_prefix(std::max<size_t>(digits, 1));
  }
  return result;
}

std::string duration(double seconds) {
  const long long s = std::llround(seconds);
  if (s < 120) return fmt::format("{} s", s);
  if (s < 3600) return fmt::format("{} min", s / 60);
  if (s < 86400) return fmt::format("{} h {:02} min", s / 3600, s / 60 % 60);
  return fmt::format("{} d {} h", s / 86400, s / 3600 % 24);
}

}  // namespace gimpsd::log
