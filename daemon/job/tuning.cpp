#include "daemon/job/tuning.h"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/job/cost.h"
#include "engine/tuning/tuner.h"

namespace gimpsd::job {

void tune_if_due(JobContext& context) {
  const auto* tuner = dynamic_cast<const tuning::Tuner*>(&context.device);
  if (tuner == nullptr) return;
  const EngineRequest& request = context.supervisor.request();
  const double whole = effort(context.assignment).squarings;
  const double fraction = saved_fraction(context.assignment, context.options.folders);
  const double end = std::min(whole, static_cast<double>(context.options.stop_at.value_or(UINT64_MAX)));
  if (!tuner->is_due(request, end - fraction * whole)) return;

  const auto report = [&] { context.report({.stage = Stage::tuning, .fraction = fraction}); };
  context.notify(NoticeLevel::news, "timing plans for this FFT length, for one to three minutes");
  report();
  tuner->tune_briefly(request, context.stop, [&](const tuning::Timing& timing) {
    context.notify(timing.verdict == tuning::Timing::Verdict::right ? NoticeLevel::news : NoticeLevel::warning,
                   describe(timing));
    report();
  });
  if (tuner->choice(request).room_for_another())
    context.notify(NoticeLevel::news, "two jobs get more done here than one");
}

}  // namespace gimpsd::job
