#include "daemon/service/scheduler.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <deque>
#include <queue>
#include <unordered_set>
#include <utility>

#include "primenet/next_step.h"

namespace gimpsd::service {
namespace {

using primenet::Assignment;
using primenet::Worktodo;

constexpr unsigned tries_of_a_job = 3;
constexpr unsigned tries_of_a_device = 2 * tries_of_a_job;  // so that one bad job does not condemn it
constexpr Seconds unknown_duration = std::chrono::days(7);  // as other clients report it
constexpr Seconds good_run = std::chrono::hours(1);         // after which earlier failures are forgiven
constexpr Seconds warm_up{2};  // the first iterations, on small numbers, can be far faster than the rest

// A squaring by transforms takes time in proportion to p log p.
double effort(uint32_t exponent) { return exponent * std::log2(exponent); }

bool counts_squarings(const job::Progress& progress) {
  return progress.stage == "PRP" || progress.stage == "CERT" || progress.stage == "LL" || progress.stage == "S1";
}

}  // namespace

// The jobs that wait, handed out in the order in which devices take them.
class Scheduler::Queues {
 public:
  Queues(const Scheduler& scheduler, Time now) : scheduler_(scheduler), now_(now), own_(scheduler.devices_.size()) {
    for (const Job& job : scheduler.jobs_) {
      if (!job.ready || scheduler.claimed_.contains(job.name)) continue;
      const auto owner = scheduler.owner(job, now);
      (owner ? own_[*owner] : common_).push_back(&job);
    }
  }

  const Job* take(size_t device, bool only_certs = false) {
    const auto rank = [](const Job* job) { return std::pair(is_cert(*job->assignment), job->fraction > 0); };
    std::deque<const Job*>* queue = &common_;
    auto first = std::ranges::find_if(common_, [&](const Job* job) { return !scheduler_.barred(device, *job, now_); });
    if (auto& own = own_[device]; !own.empty() && (first == common_.end() || rank(own.front()) > rank(*first))) {
      queue = &own;
      first = own.begin();
    }
    if (first == queue->end() || (only_certs && !is_cert(*(*first)->assignment))) return nullptr;
    const Job* job = *first;
    queue->erase(first);
    return job;
  }

 private:
  const Scheduler& scheduler_;
  Time now_;
  std::deque<const Job*> common_;
  std::vector<std::deque<const Job*>> own_;
};

Scheduler::Scheduler(const Setup& setup) : setup_(setup), budget_(setup.settings) {
  for (const DeviceSetup& device : setup.devices) {
    device_of_worker_[device.record.worker] = devices_.size();
    devices_.push_back({.cost = device.record.cost});
  }
}

void Scheduler::update(const store::Snapshot& snapshot) {
  const bool new_lines = snapshot.worktodo != snapshot_.worktodo || snapshot.open_results != snapshot_.open_results;
  const bool new_files = snapshot.survey != snapshot_.survey;
  snapshot_ = snapshot;
  if (new_lines) list_jobs();
  if (!new_lines && !new_files) return;
  for (Job& job : jobs_) {
    const auto files = snapshot.survey->jobs.find(job.name);
    const bool has_files = files != snapshot.survey->jobs.end();
    job.fraction = has_files ? files->second.fraction : 0;
    job.ready = !is_cert(*job.assignment) || (has_files && files->second.has_cert_start);
  }
}

void Scheduler::list_jobs() {
  std::unordered_set<std::string> names;
  for (const store::ResultRecord& record : *snapshot_.open_results) {
    if (record.filing != store::Filing::filed) names.insert(job::name(record.assignment));
  }
  jobs_.clear();
  for (const Worktodo::Line& line : snapshot_.worktodo->lines()) {
    if (line.kind != Worktodo::Line::Kind::runnable) continue;
    std::string name = job::name(*line.assignment);
    if (names.insert(name).second) jobs_.push_back({std::move(name), &*line.assignment, line.worker});
  }
  std::ranges::stable_partition(jobs_, [](const Job& job) { return is_cert(*job.assignment); });
  for (DeviceState& device : devices_) {
    std::erase_if(device.failed_jobs, [&](const auto& failed) { return !names.contains(failed.first); });
    if (device.running) device.running->line_removed = !names.contains(device.running->name);
  }
}

std::vector<Order> Scheduler::decide(Time now) {
  std::vector<Order> orders;
  const auto is_free = [&](const DeviceState& device) { return !device.running && now >= device.rests_until; };
  for (size_t d = 0; d < devices_.size(); ++d) {
    if (auto& running = devices_[d].running; running && running->line_removed && !running->stopping) {
      running->stopping = true;
      orders.emplace_back(Stop{d, Stop::Reason::line_removed});
    }
  }
  if (jobs_.empty() || (std::ranges::none_of(devices_, is_free) && !is_cert(*jobs_.front().assignment))) return orders;

  Queues queues(*this, now);
  // A device that is set aside gets another try, but only with what the others leave.
  for (const bool aside : {false, true}) {
    for (size_t d = 0; d < devices_.size(); ++d) {
      if (!is_free(devices_[d]) || set_aside(d) != aside) continue;
      if (const Job* job = queues.take(d)) orders.emplace_back(start(d, *job, now));
    }
  }
  make_way_for_certs(queues, orders);
  return orders;
}

// Devices that are stopping anyway come first, so that one certification never stops two.
void Scheduler::make_way_for_certs(Queues& queues, std::vector<Order>& orders) {
  for (const bool stopping : {true, false}) {
    for (size_t d = 0; d < devices_.size(); ++d) {
      auto& running = devices_[d].running;
      if (!running || running->stopping != stopping) continue;
      if (!stopping && (is_cert(running->assignment) || running->progress.stage == "proof")) continue;
      if (queues.take(d, true) && !std::exchange(running->stopping, true)) {
        orders.emplace_back(Stop{d, Stop::Reason::certification});
      }
    }
  }
}

Start Scheduler::start(size_t device, const Job& job, Time now) {
  claimed_[job.name] = device;
  devices_[device].running = {job.name, *job.assignment, now, {.fraction = job.fraction}};
  Start order{device, *job.assignment};
  if (kind_of(order.assignment) != primenet::WorkKind::prp) return order;
  const uint32_t exponent = order.assignment.exponent;
  const size_t sharers = setup_.settings.online() ? devices_.size() : std::min(devices_.size(), jobs_.size());
  const unsigned prescribed = snapshot_.account.proof_power;
  order.wanted_power = job::proof_power(exponent, prescribed > 0 ? prescribed : setup_.settings.proof.power);
  order.proof_power = budget_.reserve(job.name, exponent, order.wanted_power, *snapshot_.survey, sharers);
  return order;
}

job::Progress Scheduler::progressed(size_t device, job::Progress progress, Time now) {
  Running& running = *devices_[device].running;
  if (progress.us_per_iteration > 0 && !running.iterating_since) running.iterating_since = now;
  if (now < running.iterating_since.value_or(now) + warm_up) progress.us_per_iteration = progress.eta_seconds = 0;
  running.progress = progress;
  if (progress.stage == "proof") {
    running.progress.fraction = 1;
  } else if (progress.us_per_iteration > 0 && counts_squarings(progress)) {
    devices_[device].cost = progress.us_per_iteration / 1e6 / effort(running.assignment.exponent);
  } else if (const double left = job::effort(running.assignment).candidates * (1 - progress.fraction);
             left > 0 && progress.eta_seconds > 0) {
    devices_[device].seconds_per_candidate = progress.eta_seconds / left;
  }
  return progress;
}

Scheduler::Running Scheduler::release(size_t device) {
  Running running = *std::exchange(devices_[device].running, std::nullopt);
  claimed_.erase(running.name);
  budget_.release(running.name);
  return running;
}

void Scheduler::interrupted(size_t device) { release(device); }

void Scheduler::finished(size_t device) {
  claimed_[release(device).name] = device;
  devices_[device].failures = 0;
}

void Scheduler::recorded(const Assignment& assignment) { claimed_.erase(job::name(assignment)); }

Setback Scheduler::failed(size_t device, job::Failed::Kind kind, Time now) {
  using enum job::Failed::Kind;
  const Running running = release(device);
  DeviceState& state = devices_[device];
  Failures& job = state.failed_jobs[running.name];
  if (now - running.since > good_run) state.failures = job.count = 0;
  const auto wait = [&](unsigned failures) -> Seconds {
    const auto first = std::chrono::ceil<std::chrono::milliseconds>(Seconds(setup_.settings.primenet.retry_seconds));
    return primenet::backoff(first, failures, 0);
  };

  Setback setback;
  if (kind == bad_device || kind == disk) setback.rest = wait(++state.failures);
  state.rests_until = now + setback.rest;
  // What is wrong with the job itself will not pass by trying again at once. A full disk is no fault of the job.
  if (kind != disk) job.count += kind == bad_device ? 1 : tries_of_a_job;
  if (kind == no_plan || kind == bad_work) ++job.refusals;
  setback.given_up = job.count >= tries_of_a_job;
  if (setback.given_up) job.barred_until = now + setback.rest + std::max<Seconds>(wait(UINT_MAX), good_run);
  setback.set_aside = state.failures == tries_of_a_device;
  return setback;
}

bool Scheduler::set_aside(size_t device) const { return devices_[device].failures >= tries_of_a_device; }

bool Scheduler::barred(size_t device, const Job& job, Time now) const {
  const auto& failed_jobs = devices_[device].failed_jobs;
  const auto failures = failed_jobs.find(job.name);
  return failures != failed_jobs.end() && now < failures->second.barred_until;
}

bool Scheduler::hopeless(const Job& job) const {
  return job.fraction == 0 && std::ranges::all_of(devices_, [&](const DeviceState& device) {
           const auto failures = device.failed_jobs.find(job.name);
           return failures != device.failed_jobs.end() && failures->second.refusals >= tries_of_a_job;
         });
}

// A section whose device is absent or cannot do the job is anybody's.
std::optional<size_t> Scheduler::owner(const Job& job, Time now) const {
  const auto found = job.worker ? device_of_worker_.find(*job.worker) : device_of_worker_.end();
  if (found == device_of_worker_.end() || set_aside(found->second) || barred(found->second, job, now)) return {};
  return found->second;
}

unsigned Scheduler::worker_of(const Job& job, size_t device) const {
  return job.worker && *job.worker < setup_.workers ? *job.worker : setup_.devices[device].record.worker;
}

Seconds Scheduler::time_left(size_t device, const Assignment& assignment, double fraction) const {
  job::Effort left;
  for (double share = 1 - fraction; const Assignment& step : steps(assignment)) {
    left.squarings += share * job::effort(step).squarings;
    left.candidates += std::exchange(share, 1) * job::effort(step).candidates;
  }
  // Beside a test, trial factoring is too little to make the whole unknown.
  const double seconds_per_candidate = devices_[device].seconds_per_candidate;
  if (left.squarings > 0 ? cost(device) == 0 : left.candidates > 0 && seconds_per_candidate == 0)
    return unknown_duration;
  return Seconds(cost(device) * effort(assignment.exponent) * left.squarings + seconds_per_candidate * left.candidates);
}

Forecast Scheduler::forecast(Time now) const {
  Forecast forecast{.queues = std::vector<Forecast::Queue>(devices_.size())};
  const auto enter = [&](const Job& job, size_t device, Seconds duration) -> Forecast::Job& {
    Forecast::Queue& queue = forecast.queues[device];
    ++queue.jobs;
    const Seconds starts_in = std::exchange(queue.length, queue.length + duration);
    return forecast.jobs.emplace_back(Forecast::Job{job.assignment, device, worker_of(job, device), starts_in,
                                                    queue.length, job.fraction, job.fraction > 0});
  };

  for (size_t d = 0; d < devices_.size(); ++d) {
    forecast.queues[d] = {.length = std::max(devices_[d].rests_until - now, Seconds(0)),
                          .healthy = !set_aside(d) && devices_[d].failed_jobs.size() < tries_of_a_job};
  }
  for (const Job& job : jobs_) {
    const auto claim = claimed_.find(job.name);
    if (claim == claimed_.end()) {
      if (hopeless(job)) forecast.hopeless.push_back(job.assignment);
      continue;
    }
    const size_t d = claim->second;
    if (const auto& running = devices_[d].running; running && running->name == job.name) {
      const job::Progress& progress = running->progress;
      const bool measured = progress.eta_seconds > 0;
      const Seconds left =
          Seconds(progress.eta_seconds) + time_left(d, *job.assignment, measured ? 1 : progress.fraction);
      Forecast::Job& entry = enter(job, d, left);
      entry.fraction = progress.fraction;
      entry.begun = true;
      entry.measured = measured;
      entry.stage = progress.stage;
    } else {  // It is finished, and its result is on its way to the store.
      forecast.jobs.push_back({job.assignment, d, worker_of(job, d), Seconds(0), Seconds(0), 1, true});
    }
  }

  using Turn = std::pair<Seconds, size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (size_t d = 0; d < devices_.size(); ++d) {
    if (!set_aside(d)) turns.emplace(forecast.queues[d].length, d);
  }
  for (Queues queues(*this, now); !turns.empty();) {
    const size_t d = turns.top().second;
    turns.pop();
    if (const Job* job = queues.take(d)) {
      turns.emplace(enter(*job, d, time_left(d, *job->assignment, job->fraction)).ends_in, d);
    }
  }
  return forecast;
}

const Assignment* Scheduler::running(size_t device) const {
  return devices_[device].running ? &devices_[device].running->assignment : nullptr;
}

bool Scheduler::any_running() const {
  return std::ranges::any_of(devices_, [](const DeviceState& device) { return device.running.has_value(); });
}

bool Scheduler::idle(Time now) const { return claimed_.empty() && forecast(now).jobs.empty(); }

bool Scheduler::has_work() const { return std::ranges::any_of(jobs_, &Job::ready); }

}  // namespace gimpsd::service
