// Measures the running jobs: their silence, their failed checks, their speed and their energy.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "daemon/service/inspector.h"
#include "daemon/service/scheduler.h"

namespace gimpsd::service {

class Watch {
 public:
  using Joules = std::map<std::string, double>;  // by job

  Watch(const Setup& setup, Cards& cards, Scheduler& scheduler, Inspector& inspector, Joules joules, Time now)
      : setup_(setup),
        cards_(cards),
        scheduler_(scheduler),
        inspector_(inspector),
        joules_(std::move(joules)),
        last_tick_(now) {}

  // Returns a job that has hung, if there is one.
  std::optional<Seat> tick(Time now);
  // Once the scheduler has the news.
  void progressed(Seat seat, Time now);
  // True if the share of its time that the device may work has changed.
  bool sensed(size_t device, const sensors::Reading& reading, Time now);

  const Joules& joules() const { return joules_; }
  void forget_energy(const std::string& job) { joules_.erase(job); }
  void keep_energy_of_begun_jobs(const store::Survey& survey);

 private:
  void count_errors(Run& run, Time now);

  const Setup& setup_;
  Cards& cards_;
  Scheduler& scheduler_;
  Inspector& inspector_;
  Joules joules_;
  Time last_tick_;
};

}  // namespace gimpsd::service
