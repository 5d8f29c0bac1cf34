// Whether a device can be trusted with work. One that fails rests for a doubling time. One that keeps failing, or that
// hangs, is set aside: others take its queue, and it gets trials until it works well again. One that keeps crashing the
// service gets no trial, since each would cost every other device its unsaved work.
#pragma once

#include <map>
#include <string>

#include "daemon/job/job.h"
#include "daemon/service/setup.h"
#include "daemon/store/notes.h"

namespace gimpsd::service {

// What follows from a job's failure.
struct Setback {
  Seconds rest{0};         // before the device starts anything
  bool given_up = false;   // the job is left to other devices for a long while
  bool set_aside = false;  // the device's whole queue is
};

class Health {
 public:
  static constexpr Seconds good_run = std::chrono::hours(1);  // after which earlier failures are forgiven

  // A new driver wipes the slate, and has to pass the self-test.
  Health(const Setup& setup, const DeviceSetup& device, store::DeviceNotes& notes, Time now, Date date);

  void started_well(bool self_tested);  // a job has got as far as iterating
  void worked_well();                   // it has finished one, or has had a good run
  Setback failed(const std::string& job, const job::Failed& failure, Time now);
  void hung(Time now, Date date);
  void forgive();  // at the operator's word

  bool needs_self_test() const { return !notes_.tested || set_aside(); }
  bool suspect() const { return notes_.crashes > 0; }  // so it starts alone, for a crash to have one culprit
  bool left_out() const { return notes_.crashes >= tries; }
  bool failing() const { return failures_ >= tries; }
  bool set_aside() const { return failures_ >= tries_of_a_device || notes_.hangs > 0 || left_out(); }
  bool fit_for_more() const { return !set_aside() && failed_jobs_.size() < tries; }
  Time rests_until() const { return rests_until_; }
  bool barred(const std::string& job, Time now) const;
  bool cannot_run(const std::string& job) const;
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
    unsigned refusals = 0;  // the device could not run it at all
    Time barred_until;
  };

  const Setup& setup_;
  store::DeviceNotes& notes_;
  unsigned failures_ = 0;  // in a row
  std::string last_failure_;
  Time rests_until_;
  std::map<std::string, Failures> failed_jobs_;
};

}  // namespace gimpsd::service
