// Monitors the running jobs. It detects hangs, repeated failed checks and slowdowns, adds up the energy of each job,
// and passes the sensors' readings to the thermostats.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "daemon/service/monitoring/alert_rules.h"
#include "daemon/service/scheduling/scheduler.h"

namespace gimpsd::service {

class JobMonitor {
 public:
  using Joules = std::map<std::string, double>;  // by job

  JobMonitor(const Setup& setup, ManagedDevices& managed, Scheduler& scheduler, AlertRules& alert_rules, Joules joules,
             Time now)
      : setup_(setup),
        managed_(managed),
        scheduler_(scheduler),
        alert_rules_(alert_rules),
        joules_(std::move(joules)),
        last_tick_(now) {}

  // Returns a job that has hung, if there is one.
  std::optional<Slot> tick(Time now);
  // Must be called after Scheduler::progressed(), since it reads the progress from the scheduler.
  void progressed(Slot slot, Time now);
  // Takes a sensor reading. Returns true if the share of the time that the device may work has changed.
  bool sensed(size_t device, const sensors::Reading& reading, Time now);

  const Joules& joules() const { return joules_; }
  void forget_energy(const std::string& job) { joules_.erase(job); }
  void keep_energy_of_begun_jobs(const store::Survey& survey);

 private:
  void count_errors(Run& run, Time now);

  const Setup& setup_;
  ManagedDevices& managed_;
  Scheduler& scheduler_;
  AlertRules& alert_rules_;
  Joules joules_;
  Time last_tick_;
};

}  // namespace gimpsd::service
