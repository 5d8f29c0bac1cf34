// Measures elapsed time on the monotonic clock.
#pragma once

#include <chrono>

namespace gimpsd {

// A stopwatch starts when it is constructed. Assigning {} restarts it.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count(); }

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace gimpsd
