// Progress of a command in the foreground, on standard error: a bar on a terminal, or else a log line now and then.
#pragma once

#include <chrono>
#include <string>

#include "daemon/job/job.h"

namespace gimpsd::cli {

class ProgressDisplay {
 public:
  explicit ProgressDisplay(uint32_t exponent);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void show(const job::Progress& progress);

 private:
  uint32_t exponent_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point next_line_;
};

}  // namespace gimpsd::cli
