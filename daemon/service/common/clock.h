// The service is told the time and sets no timer, so that a simulation can play months in seconds.
#pragma once

#include <chrono>
#include <ctime>
#include <functional>

namespace gimpsd::service {

using Seconds = std::chrono::duration<double>;
using Time = std::chrono::time_point<std::chrono::steady_clock, Seconds>;
using Clock = std::function<Time()>;

// The calendar may jump, so it serves only for what people read, and for what must outlast a restart.
struct Date {
  std::time_t unix_time = 0;
  Seconds time_of_day{0};  // local
};
using Calendar = std::function<Date()>;

}  // namespace gimpsd::service
