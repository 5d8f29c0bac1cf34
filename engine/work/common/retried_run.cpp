#include "engine/work/common/retried_run.h"

#include <fmt/core.h>

namespace gimpsd {
namespace {

constexpr size_t failures_to_give_up = 5;

void prepare_to_retry(EngineSupervisor& supervisor, const Pacer& pacer, const FailedCheck& failure,
                      const Rollback& rollback) {
  if (rollback.in_a_row >= failures_to_give_up) {
    throw DeviceError(fmt::format("{} checks in a row failed at {}", rollback.in_a_row, rollback.place));
  }
  supervisor.notify(NoticeLevel::warning, fmt::format("the {} failed at {}; going back to {}",
                                                      failure.inaccurate ? "round-off check" : rollback.check,
                                                      rollback.place, rollback.back_to));
  pacer.stop_if_asked();
  // The engine's tables on the device, such as the twiddles, may be damaged. So from the second failure in a row on,
  // the engine is replaced, by one with a longer transform if the length is suspected.
  if (rollback.in_a_row > 1 && !(rollback.suspects_short_transform && supervisor.lengthen())) supervisor.renew();
}

}  // namespace

void RetriedRun::attempt_until_done(EngineSupervisor& supervisor, const Pacer& pacer) {
  try {
    while (!is_done()) {
      try {
        attempt();
      } catch (const FailedCheck& failure) {
        prepare_to_retry(supervisor, pacer, failure, roll_back(failure));
      }
    }
  } catch (...) {
    save();
    throw;
  }
  save();
}

Pacer pacer_with_time_limit(double seconds, const Pacer* parent) {
  const auto after_stride = [seconds, parent, stopwatch = Stopwatch()] {
    if (parent != nullptr) parent->stop_if_asked();
    if (stopwatch.seconds() > seconds) throw Stopped();
  };
  return {{}, after_stride};
}

void announce_start(EngineSupervisor& supervisor, uint64_t start, uint64_t from) {
  if (from <= start) return;
  supervisor.notify(NoticeLevel::news, fmt::format("resuming at iteration {}", from));
  if (supervisor.fault().is_due_by(from - 1)) cancel_injected_fault(supervisor);
}

void cancel_injected_fault(EngineSupervisor& supervisor) {
  if (supervisor.fault().at())
    supervisor.notify(NoticeLevel::warning, "no fault is injected: this run does not pass its iteration");
  supervisor.fault().cancel();
}

}  // namespace gimpsd
