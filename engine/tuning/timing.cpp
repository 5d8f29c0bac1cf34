#include "engine/tuning/timing.h"

#include <fmt/core.h>

#include <algorithm>

namespace gimpsd::tuning {
namespace {

// A card's speed drifts with its temperature, which the noise of one second does not show.
constexpr double least_gain_of_a_plan = 0.01;
// A second job takes memory and disk, and doubles the wait for each result.
constexpr double least_gain_of_a_pair = 0.03;

bool beats(const Timing& challenger, const Timing& holder, double least_gain) {
  return challenger.seconds * (1 + least_gain + challenger.noise + holder.noise) < holder.seconds;
}

bool was_wrong(const Timings& timings, const std::string& plan) {
  return std::ranges::any_of(
      timings, [&](const Timing& one) { return one.plan == plan && one.verdict == Timing::Verdict::wrong; });
}

}  // namespace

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
