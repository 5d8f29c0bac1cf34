#include "daemon/service/scheduling/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace gimpsd::service {

Health::Health(const Setup& setup, const DeviceSetup& device, store::DeviceNotes& notes, Time now, Date date)
    : setup_(setup), notes_(notes) {
  if (device.crashed && ++notes_.crashes >= tries) back_off_for_long(notes_.crashes - tries, now, date);
  if (std::exchange(notes_.driver, device.info.driver) != device.info.driver) {
    notes_.tested = false;
    reset();
  }
  backoff_until_ =
      now + std::min(Seconds(notes_.backoff_until - date.unix_time), RetryPolicy::longest_wait_of_a_device);
}

void Health::started_well(bool self_tested) {
  notes_.tested |= self_tested;
  notes_.crashes = 0;
  unfit_ = false;
}

void Health::worked_well() {
  failures_ = host_failures_ = jobs_failed_ = notes_.hangs = 0;
  no_fetching_until_ = {};
  for (auto& [job, failures] : failed_jobs_) failures.count = 0;
}

void Health::passed_self_test() {
  cleared_ = true;
  unfit_ = false;
  host_failures_ = 0;
}

// The self-test uses the least exponent at which the device proved unfit. A card with too little free memory for its
// queue would pass a test at a smaller one.
uint32_t Health::exponent_to_test() const {
  uint32_t least = 0;
  for (const auto& [job, failures] : failed_jobs_) {
    if (failures.unfit_exponent > 0 && (least == 0 || failures.unfit_exponent < least)) least = failures.unfit_exponent;
  }
  return least;
}

FailureResponse Health::failed(const std::string& job, uint32_t exponent, const job::Failed& failure, Time now) {
  using enum job::Failed::Kind;
  const bool was_quarantined = quarantined();
  const bool of_the_host = failure.kind == disk || failure.kind == host;
  // A self-test that cannot even run counts against the device, or else it would be repeated without any back-off.
  const bool of_the_device = failure.kind == bad_device || failure.unfit_device || (job.empty() && !of_the_host);
  FailureResponse response;
  if (of_the_device) {
    ++notes_.errors;
    cleared_ = false;
    unfit_ |= failure.unfit_device;
  }
  if (of_the_device || of_the_host) {
    response.backoff = setup_.retry_policy().after_failures(++(of_the_device ? failures_ : host_failures_));
    last_failure_ = failure.message;
    backoff_until_ = now + response.backoff;
  }
  response.quarantined = quarantined() && !was_quarantined;
  if (job.empty()) return response;

  // A fault in the job itself would recur at once, so it uses up all the tries. A full disk uses up none.
  if (!failed_jobs_.contains(job)) slow_fetching(now);
  Failures& failures = failed_jobs_[job];
  if (failure.kind != disk) failures.count += of_the_device || of_the_host ? 1 : tries;
  if (!of_the_device && (failure.kind == no_plan || failure.kind == bad_work)) ++failures.refusals;
  failures.unfit_exponent = failure.unfit_device ? exponent : 0;
  response.given_up = failures.count >= tries;
  if (response.given_up)
    failures.barred_until = now + response.backoff + std::max(setup_.retry_policy().after_lasting_failure(), good_run);
  return response;
}

// A failed job is replaced by newly fetched work, which may fail in the same way. To avoid reserving assignment after
// assignment, fetching pauses after every three failed jobs, for longer each time.
void Health::slow_fetching(Time now) {
  if (now < no_fetching_until_ || ++jobs_failed_ % tries != 0) return;
  no_fetching_until_ = now + setup_.retry_policy().pause_in_fetching(jobs_failed_ / tries - 1);
}

// A hang or a crash restarts the service and costs the other devices time, so these trials are further apart.
void Health::back_off_for_long(unsigned earlier_times, Time now, Date date) {
  const Seconds backoff = setup_.retry_policy().after_hang(earlier_times);
  notes_.backoff_until = date.unix_time + std::lround(backoff.count());
  backoff_until_ = now + backoff;
}

void Health::hung(Time now, Date date) {
  back_off_for_long(notes_.hangs++, now, date);
  ++notes_.errors;
  cleared_ = false;
}

void Health::reset() {
  worked_well();
  notes_.crashes = 0;
  notes_.backoff_until = 0;
  unfit_ = false;
  backoff_until_ = {};
  failed_jobs_.clear();
}

bool Health::barred(const std::string& job, Time now) const {
  const auto failures = failed_jobs_.find(job);
  return failures != failed_jobs_.end() && now < failures->second.barred_until;
}

bool Health::cannot_run(const std::string& job) const {
  const auto failures = failed_jobs_.find(job);
  return failures != failed_jobs_.end() && failures->second.refusals >= tries;
}

std::string Health::trouble() const {
  if (notes_.crashes >= tries && !cleared_)
    return fmt::format("crashed the service at {} starts in a row", notes_.crashes);
  if (notes_.hangs > 0 && !cleared_) return "hung";
  if (failures_ > 0 && !cleared_) return fmt::format("{}: {}", failing() ? "keeps failing" : "failed", last_failure_);
  if (host_failures_ > 0) return "is held up by the host: " + last_failure_;
  return "";
}

}  // namespace gimpsd::service
