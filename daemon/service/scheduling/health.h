// Decides whether a device can be trusted with work, from its record of failures.
//
// After a failure the device backs off, for twice as long each time. It is quarantined if it keeps failing, fails its
// self-test, hangs or keeps crashing the service. Other devices then take its queue, and it gets trials at growing
// intervals until it works well again. A trial is a job, or a self-test if there is no job for it.
//
// A job can also fail because of the host, as when memory or disk space is short. The device then backs off too, and
// may lose its queue for a while, but the failure does not count towards quarantine.
#pragma once

#include <map>
#include <string>

#include "daemon/job/job.h"
#include "daemon/service/common/setup.h"
#include "daemon/store/notes.h"

namespace gimpsd::service {

// What follows from a job's failure.
struct FailureResponse {
  Seconds backoff{0};        // the wait before the device starts anything
  bool given_up = false;     // the job is left to other devices for a long while
  bool quarantined = false;  // this failure has put the device in quarantine
};

class Health {
 public:
  // A job that runs for this long clears the device's earlier failures.
  static constexpr Seconds good_run = std::chrono::hours(1);

  // If the driver has changed since the last run, the failures are forgotten and the self-test is required again.
  Health(const Setup& setup, const DeviceSetup& device, store::DeviceNotes& notes, Time now, Date date);

  void started_well(bool self_tested);  // a job has got as far as iterating
  void worked_well();                   // the device has finished a job, or has run one for good_run
  void passed_self_test();              // a self-test that ran on its own, without a job
  // `job` is the job's name, or empty for a self-test that ran on its own.
  FailureResponse failed(const std::string& job, uint32_t exponent, const job::Failed& failure, Time now);
  void hung(Time now, Date date);
  void reset();  // for `gimpsd resume`

  bool needs_self_test() const { return !notes_.tested || quarantined(); }
  uint32_t exponent_to_test() const;
  // Whether the device may have crashed the service. It then starts alone, so that another crash identifies it.
  bool suspect() const { return notes_.crashes > 0; }
  bool failing() const { return !cleared_ && failures_ >= tries; }
  bool quarantined() const { return has_failed_too_often() || unfit_; }
  bool host_failing() const { return host_failures_ >= tries; }
  bool in_doubt() const { return failing() || quarantined() || host_failing(); }
  // Whether other devices take its queue, through its own fault or the host's.
  bool out_of_service() const { return has_used_its_tries() || unfit_; }
  // Whether it has failed so often that --until-idle no longer waits for it.
  bool has_used_its_tries() const { return has_failed_too_often() || host_failures_ >= tries_of_a_device; }
  bool fit_for_more(Time now) const { return !out_of_service() && now >= no_fetching_until_; }
  Time backoff_until() const { return backoff_until_; }
  bool barred(const std::string& job, Time now) const;
  bool cannot_run(const std::string& job) const;
  size_t failed_jobs() const { return failed_jobs_.size(); }
  std::string trouble() const;  // completes "device 0 ..."; empty if there is none

  // Forgets the failures of all jobs but the named ones.
  void keep_jobs(const auto& names) {
    std::erase_if(failed_jobs_, [&](const auto& failed) { return !names.contains(failed.first); });
  }

 private:
  static constexpr unsigned tries = 3;
  static constexpr unsigned tries_of_a_device = 2 * tries;  // so that one bad job cannot quarantine a device

  struct Failures {
    unsigned count = 0;
    unsigned refusals = 0;        // the times that the device could not run the job at all
    uint32_t unfit_exponent = 0;  // the job's exponent, if the device proved unfit at it
    Time barred_until;
  };

  bool has_failed_too_often() const {
    return !cleared_ && (failures_ >= tries_of_a_device || notes_.hangs > 0 || notes_.crashes >= tries);
  }
  void back_off_for_long(unsigned earlier_times, Time now, Date date);
  void slow_fetching(Time now);

  const Setup& setup_;
  store::DeviceNotes& notes_;
  unsigned failures_ = 0;       // in a row
  unsigned host_failures_ = 0;  // in a row
  bool unfit_ = false;          // it has failed its self-test, or could not start a plan that suits it
  // The device has passed a self-test since its last failure. The counts are kept, so that the back-off goes on growing
  // if it fails again.
  bool cleared_ = false;
  std::string last_failure_;
  Time backoff_until_;
  std::map<std::string, Failures> failed_jobs_;
  // The jobs that have failed since one went well, not counting those that failed while fetching was paused.
  unsigned jobs_failed_ = 0;
  Time no_fetching_until_;
};

}  // namespace gimpsd::service
