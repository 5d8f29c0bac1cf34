// An alert: a condition or an event that the operator should know about, with advice on what to do.
#pragma once

#include <array>
#include <cstddef>
#include <ctime>
#include <string>
#include <string_view>

namespace gimpsd::status {

enum class AlertKind {
  prime,  // a Mersenne prime that was not known before
  known_prime,
  prime_cofactor,
  sick_device,
  slow_device,
  hot_device,
  stall,
  low_disk,
  held_result,
  outage,
  account,   // PrimeNet refuses us, or the state folder has turned up on another machine
  bad_work,  // worktodo.txt, or a line in it
  bad_settings,
  job,  // a problem that a job works around
  test,
};
inline constexpr std::array<std::string_view, 15> kind_names{
    "prime",       "known_prime", "prime_cofactor", "sick_device", "slow_device",  "hot_device", "stall", "low_disk",
    "held_result", "outage",      "account",        "bad_work",    "bad_settings", "job",        "test"};
static_assert(kind_names.size() == static_cast<size_t>(AlertKind::test) + 1);

// While a critical alert is active, /healthz answers 503 and the heartbeat stops.
enum class Severity { news, warning, critical };
inline constexpr std::array<std::string_view, 3> severity_names{"news", "warning", "critical"};

inline std::string_view name(AlertKind kind) { return kind_names.at(static_cast<size_t>(kind)); }
inline std::string_view name(Severity severity) { return severity_names.at(static_cast<size_t>(severity)); }

struct Alert {
  AlertKind kind = AlertKind::test;
  Severity severity = Severity::warning;
  std::string device;   // the device's id; empty if the alert is not about a device
  std::string message;  // what has happened, in one line
  std::string advice;   // what to do, with any command between backticks
  std::time_t since = 0;
  bool operator==(const Alert&) const = default;
};

}  // namespace gimpsd::status
