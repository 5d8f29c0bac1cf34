#include "daemon/job/tuning.h"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/job/cost.h"
#include "engine/tuning/tuner.h"

namespace gimpsd::job {

void tune_if_due(Workplace& place) {
  const tuning::Tuner* tuner = place.device.tuner();
  if (tuner == nullptr) return;
  const EngineRequest& request = place.rig.request();
  const double whole = effort(place.assignment).squarings;
  const double fraction = saved_fraction(place.assignment, place.options.folders);
  const double end = std::min(whole, static_cast<double>(place.options.stop_at.value_or(UINT64_MAX)));
  if (!tuner->is_due(request, end - fraction * whole)) return;

  const auto show_life = [&] { place.report({.stage = stage::tuning, .fraction = fraction}); };
  place.notify(Concern::news, "timing plans for about a minute, once for this length and device");
  show_life();
  tuner->tune_briefly(request, place.stop, [&](const tuning::Timing& timing) {
    place.notify(timing.verdict == tuning::Timing::Verdict::right ? Concern::news : Concern::warning, describe(timing));
    show_life();
  });
  if (tuner->choice(request).room_for_another()) place.notify(Concern::news, "two jobs get more done here than one");
}

}  // namespace gimpsd::job
