// The log, which goes to standard error. Any thread may write to it, and untrusted text is safe to pass: a message
// always becomes a single line, and only four digits of an assignment ID (AID) or a GUID are shown. Under systemd, each
// line starts with its journal priority.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace gimpsd::log {

enum class Level { info, warning, error, silent };

// Messages below the level are dropped.
void set_level(Level least);

void write(Level level, std::string_view message);

// The text as the log would show it: control characters escaped, and each run of 32 or more hex digits cut to four.
std::string sanitized(std::string_view text);

// A length of time for people, as "45 s", "12 min", "3 h 05 min" or "2 d 4 h".
std::string duration(double seconds);

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace gimpsd::log
