#include "engine/tuning/tuner.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "engine/factoring/searcher.h"
#include "engine/gmp/reference.h"
#include "engine/math/hash.h"
#include "engine/work/common/pacer.h"

namespace gimpsd::tuning {
namespace {

constexpr double first_search_seconds = 58;
constexpr double later_search_seconds = 175;
// This keeps short jobs, and a job that is restarted, from searching again and again.
constexpr std::time_t seconds_between_searches = 3600;
// A trial that is stopped after more seconds than these has hung, in the compiler or on the device.
constexpr double longest_compilation = 1800;
constexpr double longest_trial = 60;

// If no plan works, the card is at fault, and its timings say nothing about the plans.
bool any_is_right(const Timings& timings) {
  return std::ranges::count(timings, Timing::Verdict::right, &Timing::verdict) > 0;
}

}  // namespace

Tuner::Tuner(std::shared_ptr<const Device> device, Surroundings surroundings)
    : device_(std::move(device)), surroundings_(std::move(surroundings)) {}

std::unique_ptr<factoring::Searcher> Tuner::open_searcher(const SearcherRequest& request) const {
  return device_->open_searcher(request);
}

bool Tuner::note_failure(const std::string& plan, const std::string& why) const {
  return failures_.add(plan, why, surroundings_.date());
}

// The default plan stands for the FFT length, so exponents with the same default plan share their timings.
std::string Tuner::key(const EngineRequest& request, const std::string& device_id) const {
  const std::vector<std::string> plans = allowed_plans(*device_, request, 1);
  return md5_hex(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", device_id, info().chip.empty() ? info().name : info().chip,
                             info().driver, surroundings_.kernels, static_cast<int>(request.arithmetic),
                             plans.empty() ? "" : plans.front()));
}

Timings Tuner::load(const EngineRequest& request) const {
  Timings timings = surroundings_.memory->load(key(request, info().id()));
  for (const std::string& id : info().other_ids) {
    if (timings.empty() && id != info().id()) timings = surroundings_.memory->load(key(request, id));
  }
  return timings;
}

void Tuner::store(const EngineRequest& request, const Timings& timings) const {
  if (any_is_right(timings)) surroundings_.memory->store(key(request, info().id()), timings);
}

Choice Tuner::choice(const EngineRequest& request) const {
  if (!request.plan.empty()) return {};
  const Timings timings = load(request);
  const auto best = [&](unsigned jobs) {
    const Timing* timing = timings.empty() ? nullptr : winner(timings, allowed_plans(*device_, request, jobs), jobs);
    return timing != nullptr ? std::optional(*timing) : std::nullopt;
  };
  return {best(1), best(2), std::ranges::count(timings, 2U, &Timing::jobs) > 0};
}

// Empty means the default. If no pair has been timed successfully, two jobs take the best plan for one job. Their own
// default is kept only while it is untried and the default for one job is unbeaten.
std::string Tuner::best_plan(const EngineRequest& request, unsigned jobs) const {
  const auto [alone, pair, pair_was_tried] = choice(request);
  if (jobs > 1 && pair) return pair->plan;
  if (jobs > 1 && pair_was_tried && alone) return alone->plan;
  return alone && alone->plan != allowed_plans(*device_, request, 1).front() ? alone->plan : "";
}

Sharing Tuner::sharing(const EngineRequest& request) const {
  const auto plan_for = [&](unsigned jobs) {
    const std::string best = best_plan(request, jobs);
    const std::vector<std::string> plans = allowed_plans(*device_, request, jobs);
    return best.empty() && !plans.empty() ? plans.front() : best;
  };
  return {.room_for_another = choice(request).room_for_another(),
          .has_other_plan_when_shared = request.plan.empty() && plan_for(1) != plan_for(2)};
}

std::unique_ptr<Engine> Tuner::open(const EngineRequest& request) const {
  if (!request.plan.empty()) return device_->open(request);
  EngineRequest careful = request;
  careful.avoid.merge(failures_.avoided(surroundings_.date()));
  for (const Timing& timing : load(request)) {
    if (timing.verdict == Timing::Verdict::wrong) careful.avoid.emplace(timing.plan, "a timed run was wrong");
  }
  try {
    return open_best(careful);
  } catch (const UnfitDevice&) {
    failures_.clear();  // If every plan fails, the card is at fault. Once it recovers, it starts with its best plan.
    throw;
  }
}

std::unique_ptr<Engine> Tuner::open_best(const EngineRequest& request) const {
  EngineRequest tuned = request;
  tuned.plan = best_plan(request, request.beside_another ? 2 : 1);
  if (tuned.plan.empty()) return device_->open(request);
  try {
    if (request.avoid.contains(tuned.plan)) throw DeviceError(request.avoid.at(tuned.plan));
    return device_->open(tuned);
  } catch (const DeviceError& error) {
    std::unique_ptr<Engine> engine = device_->open(request);
    if (request.on_fallback) request.on_fallback(fmt::format("the tuned plan does not work: {}", error.what()));
    return engine;
  }
}

Terms Tuner::short_terms(const EngineRequest& request) const {
  const Timings earlier = load(request);
  return {.seconds = earlier.empty() ? first_search_seconds : later_search_seconds, .earlier = earlier};
}

// A CPU's compiler is too slow for a search, and a second job would spoil the timings.
bool Tuner::is_due(const EngineRequest& request, double squarings) const {
  if (info().kind != DeviceInfo::Kind::gpu || !request.plan.empty() || request.beside_another) return false;
  if (request.exponent < least_for_a_transform || squarings * request.exponent < surroundings_.least_work) return false;
  const Terms terms = short_terms(request);
  const std::time_t today = surroundings_.date();
  const auto is_recent = [&](const Timing& timing) { return today - timing.date < seconds_between_searches; };
  return std::ranges::none_of(terms.earlier, is_recent) && has_trials_left(*device_, request, terms, today);
}

void Tuner::tune_briefly(const EngineRequest& request, const std::stop_token& stop,
                         const std::function<void(const Timing&)>& after_trial) const {
  std::mutex saving;
  double trial_began = surroundings_.now();
  Terms terms = short_terms(request);
  terms.stop = stop;
  terms.after_trial = after_trial;
  terms.save = [&](const Timings& timings) {
    const std::scoped_lock lock(saving);
    trial_began = surroundings_.now();
    if (!stop.stop_requested()) store(request, timings);
  };
  const auto restore = [&, name = key(request, info().id())] { surroundings_.memory->store(name, terms.earlier); };
  // After a stop the process may end before the trial returns, which must not count as a crash of that plan. But the
  // service also stops a job that has hung, and then it should.
  const std::stop_callback on_stop(stop, [&] {
    const std::scoped_lock lock(saving);
    if (surroundings_.now() - trial_began < (is_compiling() ? longest_compilation : longest_trial)) restore();
  });
  try {
    search(*device_, request, terms, surroundings_.now, surroundings_.date());
  } catch (const Stopped&) {
    restore();
    throw;
  }
}

Timings Tuner::tune(const EngineRequest& request, const Terms& terms) const {
  Timings timings = search(*device_, request, terms, surroundings_.now, surroundings_.date());
  store(request, timings);
  return timings;
}

}  // namespace gimpsd::tuning
