// A virtual clock that jumps from one scheduled event to the next, so that a test can simulate months in seconds.
#pragma once

#include <functional>
#include <map>

#include "daemon/service/common/clock.h"

class VirtualTime {
 public:
  using Seconds = gimpsd::service::Seconds;
  using Time = gimpsd::service::Time;

  Time now() const { return now_; }
  void after(Seconds delay, std::function<void()> event) { events_.emplace(now_ + delay, std::move(event)); }

  // The same for an event within the service's process, which a crash cancels.
  void in_process(Seconds delay, std::function<void()> event) {
    after(delay, [this, life = life_, event = std::move(event)] {
      if (life == life_) event();
    });
  }
  void end_process() { ++life_; }

  void pass(Seconds span) {
    const Time end = now_ + span;
    while (!events_.empty() && events_.begin()->first <= end) {
      const auto event = events_.extract(events_.begin());
      now_ = event.key();
      event.mapped()();
    }
    now_ = end;
  }

 private:
  Time now_{std::chrono::hours(1)};
  std::multimap<Time, std::function<void()>> events_;
  unsigned life_ = 0;
};
