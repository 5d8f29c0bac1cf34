#include "daemon/tuning/plan_switcher.h"

#include <variant>

#include "daemon/common/log.h"
#include "engine/stopwatch.h"

namespace gimpsd::tuning {

job::Outcome PlanSwitcher::run(size_t index, const primenet::Assignment& assignment, const Device& device,
                               job::Options options, const job::Observer& observer, const std::stop_token& stop) {
  for (;; options.beside_another = !options.beside_another) {
    std::stop_source this_run;
    const std::stop_callback pass_on(stop, [&] { this_run.request_stop(); });
    Stopwatch alone;
    job::Observer switching = observer;
    switching.progress = [&](const job::Progress& progress) {
      computing_.at(index) = !progress.parked;
      const bool shares_device = computing_.at(1 - index);
      if (shares_device) alone = {};
      const bool changed =
          options.beside_another ? !shares_device && alone.seconds() >= patience_seconds_ : shares_device;
      // Building a proof is not interrupted, since it is short and has no checkpoints.
      if (changed && progress.has_other_plan_when_shared && progress.stage != job::Stage::proof)
        this_run.request_stop();
      if (observer.progress) observer.progress(progress);
    };

    job::Outcome outcome = job::run(assignment, device, options, switching, this_run.get_token());
    if (stop.stop_requested() || !std::holds_alternative<job::Interrupted>(outcome)) {
      computing_.at(index) = false;
      return outcome;
    }
    log::info("M{}: changing to the plan for {}", assignment.exponent, options.beside_another ? "one job" : "two jobs");
  }
}

}  // namespace gimpsd::tuning
