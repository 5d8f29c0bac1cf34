// A device's daily pauses (the setting pause_daily), and how much they delay the end of its work.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "config/settings.h"
#include "daemon/service/common/clock.h"

namespace gimpsd::service {

class Timetable {
 public:
  explicit Timetable(const std::vector<config::Period>& pauses) : pauses_(pauses) {}

  bool paused_at(Seconds time_of_day) const {
    return std::ranges::any_of(pauses_, [time = wrapped(time_of_day)](const config::Period& pause) {
      return pause.from < pause.to ? time >= pause.from && time < pause.to : time >= pause.from || time < pause.to;
    });
  }

  Seconds working_time_a_day() const {
    Seconds daily{0};
    for (Seconds time{0}; time < day; time = next_change(time)) daily += working_after(time);
    return daily;
  }

  // The elapsed time for so much work, pauses included. If the pauses cover the whole day, they are ignored.
  Seconds time_for(Seconds work, Seconds time_of_day) const {
    if (pauses_.empty()) return work;
    const Seconds daily = working_time_a_day();
    if (daily == Seconds(0) || work == Seconds(0)) return work;

    const double whole_days = std::ceil(work / daily) - 1;
    work -= whole_days * daily;
    Seconds time = time_of_day;
    for (; work > working_after(time); time = next_change(time)) work -= working_after(time);
    return whole_days * day + time + work - time_of_day;
  }

 private:
  static constexpr Seconds day = std::chrono::days(1);

  static Seconds wrapped(Seconds time) { return Seconds(std::fmod(time.count(), day.count())); }

  // The next start or end of a pause, or else midnight.
  Seconds next_change(Seconds time) const {
    Seconds next = day;
    for (const config::Period& pause : pauses_) {
      for (const Seconds change : {pause.from, pause.to}) {
        if (change > wrapped(time)) next = std::min(next, change);
      }
    }
    return time - wrapped(time) + next;
  }

  Seconds working_after(Seconds time) const { return paused_at(time) ? Seconds(0) : next_change(time) - time; }

  const std::vector<config::Period>& pauses_;
};

}  // namespace gimpsd::service
