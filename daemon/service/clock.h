// The service is told the time and sets no timer, so that a simulation can play months in seconds.
#pragma once

#include <chrono>
#include <functional>

namespace gimpsd::service {

using Seconds = std::chrono::duration<double>;
using Time = std::chrono::time_point<std::chrono::steady_clock, Seconds>;
using Clock = std::function<Time()>;

}  // namespace gimpsd::service
