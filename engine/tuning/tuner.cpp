#include "engine/tuning/tuner.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/factoring/searcher.h"
#include "engine/gmp/reference.h"
#include "engine/math/hash.h"
#include "engine/work/common/pacer.h"

namespace gimpsd::tuning {
namespace {

constexpr double short_search_seconds = 58;

// If no plan works, the fault is the card's, and says nothing of the plans.
bool tell_of_plans(const Timings& timings) {
  return std::ranges::count(timings, Timing::Verdict::right, &Timing::verdict) > 0;
}

}  // namespace

Tuner::Tuner(std::shared_ptr<const Device> device, Surroundings surroundings)
    : device_(std::move(device)), surroundings_(std::move(surroundings)) {}

std::unique_ptr<factoring::Searcher> Tuner::open_searcher(unsigned bits, Arithmetic arithmetic) const {
  return device_->open_searcher(bits, arithmetic);
}

// The default plan stands for the length. Exponents that share it share a search.
std::string Tuner::key(const EngineRequest& request) const {
  const std::vector<std::string> plans = candidates(*device_, request, 1);
  return md5_hex(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", info().id(), info().name, info().driver, surroundings_.kernels,
                             static_cast<int>(request.arithmetic), plans.empty() ? "" : plans.front()));
}

Choice Tuner::choice(const EngineRequest& request) const {
  if (!request.plan.empty()) return {};
  const Timings timings = surroundings_.memory->load(key(request));
  const auto best = [&](unsigned jobs) {
    const Timing* timing = timings.empty() ? nullptr : winner(timings, candidates(*device_, request, jobs), jobs);
    return timing != nullptr ? std::optional(*timing) : std::nullopt;
  };
  return {best(1), best(2), std::ranges::count(timings, 2U, &Timing::jobs) > 0};
}

// Empty for the default. Failing a plan of its own, a pair takes the single job's, unless its default is as good a
// guess.
std::string Tuner::best_plan(const EngineRequest& request, unsigned jobs) const {
  const auto [alone, pair, pair_was_tried] = choice(request);
  if (jobs > 1 && pair) return pair->plan;
  if (jobs > 1 && pair_was_tried && alone) return alone->plan;
  return alone && alone->plan != candidates(*device_, request, 1).front() ? alone->plan : "";
}

Sharing Tuner::sharing(const EngineRequest& request) const {
  const auto plan_for = [&](unsigned jobs) {
    const std::string best = best_plan(request, jobs);
    const std::vector<std::string> plans = candidates(*device_, request, jobs);
    return best.empty() && !plans.empty() ? plans.front() : best;
  };
  return {.room_for_another = choice(request).room_for_another(),
          .has_other_plan_when_shared = request.plan.empty() && plan_for(1) != plan_for(2)};
}

std::unique_ptr<Engine> Tuner::open(const EngineRequest& request) const {
  EngineRequest tuned = request;
  tuned.plan = best_plan(request, request.beside_another ? 2 : 1);
  if (tuned.plan.empty()) return device_->open(request);
  try {
    return device_->open(tuned);
  } catch (const DeviceError& error) {
    std::unique_ptr<Engine> engine = device_->open(request);
    if (request.on_fallback) request.on_fallback(fmt::format("the tuned plan does not open: {}", error.what()));
    return engine;
  }
}

// A CPU's compiler is too slow, and a second job would spoil the timings.
bool Tuner::is_due(const EngineRequest& request, double squarings) const {
  return info().kind == DeviceInfo::Kind::gpu && request.plan.empty() && !request.beside_another &&
         request.exponent >= least_for_a_transform && squarings * request.exponent >= surroundings_.least_work &&
         surroundings_.memory->load(key(request)).empty();
}

void Tuner::tune_briefly(const EngineRequest& request, const std::stop_token& stop,
                         const std::function<void(const Timing&)>& after_trial) const {
  const std::string name = key(request);
  const auto remember = [&](const Timings& so_far) {
    if (tell_of_plans(so_far)) surroundings_.memory->store(name, so_far);
    after_trial(so_far.back());
  };
  try {
    tune(request, {short_search_seconds, stop, remember});
  } catch (const Stopped&) {
    surroundings_.memory->store(name, {});
    throw;
  }
}

Timings Tuner::tune(const EngineRequest& request, const Terms& terms) const {
  Timings timings = search(*device_, request, terms, surroundings_.now);
  if (tell_of_plans(timings)) surroundings_.memory->store(key(request), timings);
  return timings;
}

}  // namespace gimpsd::tuning
