// The state of the service at one moment, as plain data: all that the API, the metrics, the health check, the page and
// `gimpsd status` show. It has no field for an AID or a GUID, and any that occur in texts are masked on output.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "daemon/status/alert.h"

namespace gimpsd::status {

inline constexpr size_t most_queued = 10;   // jobs listed of a device's queue; the rest are only counted
inline constexpr size_t most_results = 50;  // results listed, the newest ones

struct Job {
  uint32_t exponent = 0;
  std::string worktype;  // as "PRP", "CERT", "LL", "P-1" or "TF"
  std::string stage;
  double progress = 0;  // of the stage, from 0 to 1
  std::optional<double> us_per_iteration;
  std::optional<double> eta_seconds;
  unsigned errors = 0;
  std::optional<double> energy_joules;
};

struct QueuedJob {
  uint32_t exponent = 0;
  std::string worktype;
  std::optional<double> eta_seconds;  // to its end
};

enum class DeviceState {
  working,
  idle,
  testing,  // it runs its self-test, before it is given work
  throttled,
  paused,
  backing_off,  // after a failure, until it is tried again
  quarantined,
};

struct Device {
  std::string id;
  std::string number;  // the short selector
  std::string name;
  DeviceState state = DeviceState::idle;
  std::string detail;      // why it is in that state, for people; may be empty
  bool finishing = false;  // it fetches no new work
  std::optional<double> temperature_celsius;
  std::optional<double> power_watts;
  uint64_t errors = 0;  // failed checks and faults, in all its history
  std::vector<Job> jobs;
  std::vector<QueuedJob> queue;         // what follows the running jobs, in order
  size_t queue_length = 0;              // including the jobs beyond `most_queued`
  std::optional<double> queue_seconds;  // until all is done, running jobs included
};

enum class Delivery {
  offline,  // there is no PrimeNet user, so it stays in results.json.txt
  waiting,
  held,
  proof_waiting,  // the server has the result
  proof_held,
  delivered,
};

enum class Finding { composite, prime, factor, no_factor, certified };

struct Result {
  uint32_t exponent = 0;
  std::string worktype;
  Finding finding = Finding::composite;
  std::string value;  // the res64, or the factors; may be empty
  std::time_t time = 0;
  std::string device;  // its id; empty if unknown
  Delivery delivery = Delivery::waiting;
  std::string detail;  // the server's latest message about it, or why it is held
  std::optional<double> credit_ghz_days;
  std::optional<double> energy_joules;
};

enum class PrimeNetState {
  offline,     // no user is set
  connecting,  // no contact yet in this run
  online,
  unreachable,
  refused,    // until the operator acts
  suspended,  // the state folder has turned up on another machine
};

struct PrimeNet {
  PrimeNetState state = PrimeNetState::offline;
  std::string user;
  std::string detail;  // the trouble, if any
  std::optional<std::time_t> last_contact;
  size_t results_waiting = 0;
  size_t results_held = 0;  // including held proofs
  size_t proofs_waiting = 0;
};

// The disk that holds the proof residues.
struct Disk {
  uint64_t free_bytes = 0;
  uint64_t used_bytes = 0;  // by the jobs' residues
};

// Over the life of the state folder.
struct Totals {
  uint64_t results = 0;
  double credit_ghz_days = 0;
};

struct Report {
  std::string computer;
  std::time_t time = 0;
  double uptime_seconds = 0;
  std::vector<Alert> alerts;  // the active ones
  std::optional<Disk> disk;   // once it has been looked at
  PrimeNet primenet;
  Totals totals;
  std::vector<Device> devices;
  std::vector<Result> results;  // the newest first

  bool healthy() const {
    return std::ranges::none_of(alerts, [](const auto& alert) { return alert.severity == Severity::critical; });
  }
};

}  // namespace gimpsd::status
