// The service's two sources of time. It only reads them and sets no timer, so a test can simulate months in seconds.
#pragma once

#include <chrono>
#include <ctime>
#include <functional>

namespace gimpsd::service {

using Seconds = std::chrono::duration<double>;
using Time = std::chrono::time_point<std::chrono::steady_clock, Seconds>;
using Clock = std::function<Time()>;

// The wall-clock time. It may jump, so it is used only for what people read and for what must outlast a restart.
struct Date {
  std::time_t unix_time = 0;
  Seconds time_of_day{0};  // local
};
using Calendar = std::function<Date()>;

}  // namespace gimpsd::service
