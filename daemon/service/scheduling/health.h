// Whether a device can be trusted with work. One that fails rests for a doubling time. One that keeps failing, fails
// its self-test, hangs or keeps crashing the service is set aside: others take its queue, and it gets trials, ever more
// rarely, until it works well again. A trial is a job, or a self-test if there is no job for it.
//
// A job can also fail through the host, as when memory or the disk is short. The device then rests too, and may lose
// its queue for a while, but nothing is held against it.
#pragma once

#include <map>
#include <string>

#include "daemon/job/job.h"
#include "daemon/service/common/setup.h"
#include "daemon/store/notes.h"

namespace gimpsd::service {

// What follows from a job's failure.
struct FailureResponse {
  Seconds backoff{0};        // before the device starts anything
  bool given_up = false;     // the job is left to other devices for a long while
  bool quarantined = false;  // the device's whole queue is
};

class Health {
 public:
  static constexpr Seconds good_run = std::chrono::hours(1);  // after which earlier failures are forgiven

  // A new driver wipes the slate, and has to pass the self-test.
  Health(const Setup& setup, const DeviceSetup& device, store::DeviceNotes& notes, Time now, Date date);

  void started_well(bool self_tested);  // a job has got as far as iterating
  void worked_well();                   // it has finished one, or has had a good run
  void passed_self_test();              // without a job
  // The name is empty for such a self-test.
  FailureResponse failed(const std::string& job, uint32_t exponent, const job::Failed& failure, Time now);
  void hung(Time now, Date date);
  void reset();  // at the operator's word

  bool needs_self_test() const { return !notes_.tested || quarantined(); }
  uint32_t exponent_to_test() const;
  bool suspect() const { return notes_.crashes > 0; }  // so it starts alone, for a crash to have one culprit
  bool failing() const { return !cleared_ && failures_ >= tries; }
  bool quarantined() const { return has_failed_too_often() || unfit_; }
  bool host_failing() const { return host_failures_ >= tries; }
  bool in_doubt() const { return failing() || quarantined() || host_failing(); }
  // Others take its queue, through its own fault or the host's.
  bool out_of_service() const { return has_used_its_tries() || unfit_; }
  // It is not worth waiting for.
  bool has_used_its_tries() const { return has_failed_too_often() || host_failures_ >= tries_of_a_device; }
  bool fit_for_more(Time now) const { return !out_of_service() && now >= no_fetching_until_; }
  Time backoff_until() const { return backoff_until_; }
  bool barred(const std::string& job, Time now) const;
  bool cannot_run(const std::string& job) const;
  size_t failed_jobs() const { return failed_jobs_.size(); }
  std::string trouble() const;  // completes "device 0 ..."; empty if there is none

  // Keeps only what it knows of these jobs.
  void keep_jobs(const auto& names) {
    std::erase_if(failed_jobs_, [&](const auto& failed) { return !names.contains(failed.first); });
  }

 private:
  static constexpr unsigned tries = 3;
  static constexpr unsigned tries_of_a_device = 2 * tries;  // so that one bad job does not condemn it

  struct Failures {
    unsigned count = 0;
    unsigned refusals = 0;        // the device could not run it at all
    uint32_t unfit_exponent = 0;  // its exponent, if the device proved unfit at that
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
  unsigned host_failures_ = 0;  // likewise
  bool unfit_ = false;          // it has failed its self-test, or could not start a plan that suits it
  bool cleared_ = false;        // by a self-test. The counts stay, so that the rests go on growing if it fails again
  std::string last_failure_;
  Time backoff_until_;
  std::map<std::string, Failures> failed_jobs_;
  unsigned jobs_failed_ = 0;  // since one went well, but for those that failed while no work was fetched
  Time no_fetching_until_;
};

}  // namespace gimpsd::service
