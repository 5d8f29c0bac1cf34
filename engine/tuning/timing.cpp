#include "engine/tuning/timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gimpsd::tuning {
namespace {

// A card's speed drifts with its temperature, which one second of samples does not show.
constexpr double least_gain_of_a_plan = 0.01;
// A second job takes memory and disk, and doubles the wait for each result.
constexpr double least_gain_of_a_pair = 0.03;

bool beats(const Timing& challenger, const Timing& holder, double least_gain) {
  return challenger.seconds * (1 + least_gain + challenger.noise + holder.noise) < holder.seconds;
}

}  // namespace

void record(Timings& timings, const Timing& timing) {
  const auto is_same_trial = [&](const Timing& one) { return one.plan == timing.plan && one.jobs == timing.jobs; };
  const auto first = std::ranges::find_if(timings, is_same_trial);
  if (timing.verdict != Timing::Verdict::right || first == timings.end()) return timings.push_back(timing);
  *first = timing;
  timings.erase(std::remove_if(first + 1, timings.end(), is_same_trial), timings.end());
}

bool was_wrong(const Timings& timings, const std::string& plan) {
  return std::ranges::any_of(
      timings, [&](const Timing& one) { return one.plan == plan && one.verdict == Timing::Verdict::wrong; });
}

// The wait is a day after the first failure, and four times as long after each further one. A crash stops every card's
// work, so it counts as three failures.
bool is_open(const Timings& timings, const std::string& plan, unsigned jobs, std::time_t today) {
  const Timing* last = nullptr;
  int failures = 0;
  for (const Timing& timing : timings) {
    if (timing.plan != plan || timing.jobs != jobs) continue;
    last = &timing;
    if (timing.verdict != Timing::Verdict::right) failures += timing.verdict == Timing::Verdict::crashed ? 3 : 1;
  }
  if (last == nullptr) return true;
  return failures > 0 && std::difftime(today, last->date) >= 86'400 * std::pow(4, failures - 1);
}

const Timing* winner(const Timings& timings, const std::vector<std::string>& allowed, unsigned jobs) {
  const Timing* holder = nullptr;
  for (const Timing& timing : timings) {
    if (timing.jobs != jobs || timing.verdict != Timing::Verdict::right) continue;
    if (std::ranges::count(allowed, timing.plan) == 0 || was_wrong(timings, timing.plan)) continue;
    if (holder == nullptr || beats(timing, *holder, least_gain_of_a_plan)) holder = &timing;
  }
  return holder;
}

bool gains(const Timing& pair, const Timing& alone) { return beats(pair, alone, least_gain_of_a_pair); }

std::string describe(const Timing& timing) {
  const std::string what = (timing.jobs > 1 ? "two jobs on " : "") + timing.plan;
  if (timing.verdict != Timing::Verdict::right) return fmt::format("dropped {}: {}", what, timing.trouble);
  return fmt::format("{:.1f} us per squaring, give or take {:.1f}%, with {}", 1e6 * timing.seconds, 100 * timing.noise,
                     what);
}

}  // namespace gimpsd::tuning
