#include "daemon/service/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

namespace gimpsd::service {
namespace {

constexpr Seconds longest_rest = std::chrono::days(1);

}  // namespace

Health::Health(const Setup& setup, const DeviceSetup& device, store::DeviceNotes& notes, Time now, Date date)
    : setup_(setup), notes_(notes) {
  if (device.crashed) ++notes_.crashes;
  if (std::exchange(notes_.driver, device.info.driver) != device.info.driver) {
    notes_.tested = false;
    forgive();
  }
  rests_until_ = now + std::min(Seconds(notes_.rests_until - date.unix_time), longest_rest);
}

void Health::started_well(bool self_tested) {
  notes_.tested |= self_tested;
  notes_.crashes = 0;
}

void Health::worked_well() {
  failures_ = notes_.hangs = 0;
  for (auto& [job, failures] : failed_jobs_) failures.count = 0;
}

Setback Health::failed(const std::string& job, const job::Failed& failure, Time now) {
  using enum job::Failed::Kind;
  Setback setback;
  if (failure.kind == bad_device || failure.kind == disk) {
    setback.rest = setup_.wait_after(++failures_);
    setback.set_aside = failures_ == tries_of_a_device;
    last_failure_ = failure.message;
    rests_until_ = now + setback.rest;
  }
  if (failure.kind == bad_device) ++notes_.errors;

  // What is wrong with the job itself will not pass by trying again at once. A full disk is no fault of the job.
  Failures& failures = failed_jobs_[job];
  if (failure.kind != disk) failures.count += failure.kind == bad_device ? 1 : tries;
  if (failure.kind == no_plan || failure.kind == bad_work) ++failures.refusals;
  setback.given_up = failures.count >= tries;
  if (setback.given_up) failures.barred_until = now + setback.rest + std::max(setup_.wait_after(UINT_MAX), good_run);
  return setback;
}

// Each hang restarts the service, so the trials are further apart than after other failures.
void Health::hung(Time now, Date date) {
  const Seconds rest = std::min(setup_.wait_after(UINT_MAX) * std::exp2(notes_.hangs), longest_rest);
  ++notes_.hangs;
  ++notes_.errors;
  notes_.rests_until = date.unix_time + std::lround(rest.count());
  rests_until_ = now + rest;
}

void Health::forgive() {
  failures_ = notes_.crashes = notes_.hangs = 0;
  notes_.rests_until = 0;
  rests_until_ = {};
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
  if (left_out()) return fmt::format("crashed the service at {} starts in a row", notes_.crashes);
  if (notes_.hangs > 0) return "hung";
  if (failures_ > 0) return fmt::format("{}: {}", failing() ? "keeps failing" : "failed", last_failure_);
  return "";
}

}  // namespace gimpsd::service
