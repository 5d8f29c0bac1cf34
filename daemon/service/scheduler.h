// Which job runs on which device, and when each will end: a state machine without I/O.
//
// A free device takes a certification if there is one, then work that is begun, then a line from before any section,
// then one of its own section. The forecast plays that same rule forward at the measured speeds.
// A job is claimed by its name from its start until its result is in the store, so that it never runs twice.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "daemon/job/job.h"
#include "daemon/service/clock.h"
#include "daemon/service/disk_budget.h"
#include "daemon/service/setup.h"
#include "daemon/store/store.h"

namespace gimpsd::service {

struct Start {
  size_t device = 0;
  primenet::Assignment assignment;
  unsigned proof_power = 0;
  unsigned wanted_power = 0;  // higher if the disk is short
};

struct Stop {
  enum class Reason { line_removed, certification };
  size_t device = 0;
  Reason reason = Reason::line_removed;
};

using Order = std::variant<Start, Stop>;

// What follows from a job's failure.
struct Setback {
  Seconds rest{0};         // before the device starts anything
  bool given_up = false;   // the job is left to other devices for a long while
  bool set_aside = false;  // the device's whole queue is
};

// Valid until the scheduler is next changed.
struct Forecast {
  struct Job {
    const primenet::Assignment* assignment = nullptr;
    size_t device = 0;
    unsigned worker = 0;  // under which PrimeNet knows it
    Seconds starts_in{0};
    Seconds ends_in{0};
    double fraction = 0;
    bool begun = false;
    bool measured = false;  // it is running, at a known speed
    std::string stage;      // if it is running
  };
  struct Queue {
    Seconds length{0};
    size_t jobs = 0;
    bool healthy = true;  // the device can be given more
  };
  std::vector<Job> jobs;
  std::vector<Queue> queues;                          // by device
  std::vector<const primenet::Assignment*> hopeless;  // not begun, and no device has a way to run them
};

class Scheduler {
 public:
  explicit Scheduler(const Setup& setup);

  void update(const store::Snapshot& snapshot);
  std::vector<Order> decide(Time now);  // which are taken as carried out

  // Returns the progress as it is believed: without a speed, until that rests on some seconds of work.
  job::Progress progressed(size_t device, job::Progress progress, Time now);
  void interrupted(size_t device);
  Setback failed(size_t device, job::Failed::Kind kind, Time now);
  void finished(size_t device);                           // the job stays claimed
  void recorded(const primenet::Assignment& assignment);  // until this

  Forecast forecast(Time now) const;
  const primenet::Assignment* running(size_t device) const;
  bool any_running() const;
  double cost(size_t device) const { return devices_[device].cost; }
  uint64_t disk_share() const { return budget_.capacity(*snapshot_.survey) / devices_.size(); }

  // Nothing runs, and nothing will without new work or a device's recovery.
  bool idle(Time now) const;
  // Work that could run is left.
  bool has_work() const;

 private:
  struct Job {
    std::string name;
    const primenet::Assignment* assignment = nullptr;  // in the snapshot
    primenet::Worktodo::Worker worker;
    double fraction = 0;
    bool ready = true;  // a certification is not until it has its start value
  };
  struct Running {
    std::string name;
    primenet::Assignment assignment;
    Time since;
    job::Progress progress;
    std::optional<Time> iterating_since;
    bool line_removed = false;
    bool stopping = false;
  };
  struct Failures {
    unsigned count = 0;
    unsigned refusals = 0;  // the device could not run it at all
    Time barred_until;
  };
  struct DeviceState {
    double cost = 0;
    double seconds_per_candidate = 0;  // of trial factoring; 0 until measured
    std::optional<Running> running;
    unsigned failures = 0;  // in a row
    Time rests_until;
    std::map<std::string, Failures> failed_jobs;
  };
  class Queues;

  void list_jobs();
  Start start(size_t device, const Job& job, Time now);
  void make_way_for_certs(Queues& queues, std::vector<Order>& orders);
  Running release(size_t device);
  bool set_aside(size_t device) const;
  bool barred(size_t device, const Job& job, Time now) const;
  bool hopeless(const Job& job) const;
  std::optional<size_t> owner(const Job& job, Time now) const;
  unsigned worker_of(const Job& job, size_t device) const;
  Seconds time_left(size_t device, const primenet::Assignment& assignment, double fraction) const;

  const Setup& setup_;
  DiskBudget budget_;
  store::Snapshot snapshot_;
  std::vector<Job> jobs_;  // the first runnable line of each name that has no result; certifications first
  std::vector<DeviceState> devices_;
  std::map<unsigned, size_t> device_of_worker_;
  std::unordered_map<std::string, size_t> claimed_;  // from a job's name to its device
};

}  // namespace gimpsd::service
