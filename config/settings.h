// The settings file as a checked struct. Every member holds its default until the file says otherwise.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gimpsd::config {

// A part of each day, from its midnight. One that ends before it starts runs through the next midnight.
struct Period {
  std::chrono::minutes from{0};
  std::chrono::minutes to{0};
  bool operator==(const Period&) const = default;
};

// What may differ from one device to the next.
struct DeviceSettings {
  unsigned work = 150;  // PrimeNet's number for the preference
  double days_of_work = 3;
  unsigned max_assignments = 1000;
  uint32_t min_exponent = 0;  // 0: no limit
  uint32_t max_exponent = 0;
  unsigned min_bits = 0;  // of trial factoring; 0: no limit
  unsigned max_bits = 0;
  bool cert = true;
  std::string arithmetic = "auto";   // or "fp64" or "integer"
  std::string ll_check = "twice";    // or "jacobi"
  std::optional<double> memory_gib;  // of the device's, for one job
  std::optional<unsigned> jobs;      // at once; unset: two where that finishes more work
  std::optional<double> max_celsius;
  std::vector<Period> pause_daily;  // in local time
  double hang_seconds = 600;
  bool operator==(const DeviceSettings&) const = default;
};

struct DeviceSection {
  std::string selector;
  DeviceSettings settings;  // the common ones, with the section's own laid over them
};

inline constexpr const char* live_primenet_url = "https://v5.mersenne.org/v5server/";

struct PrimeNetSettings {
  std::string user;      // empty: offline
  std::string computer;  // empty: the host's name
  bool offline = false;  // even with a user, whose name then only goes into the results
  unsigned cert_percent = 10;
  uint32_t cert_min_exponent = 50'000'000;
  bool hold_primes = false;
  std::string url = live_primenet_url;
  std::string proof_url = "https://www.mersenne.org/";
  std::optional<std::string> mersenne_ca_url;
  double retry_seconds = 60;

  // The address in force, which is empty if mersenne.ca is turned off. Settings that name a stand-in for PrimeNet must
  // not reach the real site by default.
  std::string mersenne_ca() const {
    return mersenne_ca_url.value_or(url == live_primenet_url ? "https://www.mersenne.ca/" : "");
  }
};

// In these two, a relative folder is within the state folder, and an empty one is not set.
struct ProofSettings {
  std::optional<unsigned> power;  // 0: no proof; unset: the best that fits the disk
  std::filesystem::path archive_dir;
  double upload_mbps = 0;  // megabits a second; 0: no limit
};

struct StorageSettings {
  double checkpoint_seconds = 600;
  std::filesystem::path residue_dir;
  std::optional<double> max_gib;  // for the proof residues of all running jobs
  double keep_free_gib = 1;
};

// An empty one is not used.
struct AlertSettings {
  std::string webhook;
  std::vector<std::string> command;  // a program and its arguments
  std::string heartbeat;
  double heartbeat_seconds = 300;
};

struct Settings {
  PrimeNetSettings primenet;
  std::vector<std::string> use_devices;  // selectors; empty: every GPU
  DeviceSettings every_device;
  std::vector<DeviceSection> device_sections;
  ProofSettings proof;
  StorageSettings storage;
  AlertSettings alerts;
  std::string status_listen = "127.0.0.1:8719";  // empty: no status server
  std::vector<std::string> status_hosts;         // further names that it answers for on loopback, in lower case

  bool online() const { return !primenet.user.empty() && !primenet.offline; }
};

// The message starts with the file and, where there is one, the line.
struct BadSettings : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

Settings parse_settings(std::string_view text, const std::string& file_name);

// A file that does not exist gives the defaults.
Settings load_settings(const std::filesystem::path& file);

// For a service that reloads: gives the keys that only a restart can change their running values, and returns the
// names of those that differed.
std::vector<std::string> keep_fixed_settings(Settings& fresh, const Settings& running);

// Of a user or a computer.
bool is_primenet_name(std::string_view name);
inline constexpr const char* name_rule = "at most 20 letters, digits, dots, dashes and underscores";

// A settings file that explains every key. With a user, which must be a PrimeNet name, it is online.
std::string example_settings(const std::string& user);

}  // namespace gimpsd::config
