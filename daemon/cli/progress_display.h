// Progress of a command in the foreground, on standard error: a bar on a terminal, or else a log line now and then.
#pragma once

#include <chrono>
#include <optional>

#include "daemon/job/job.h"

namespace gimpsd::cli {

class ProgressDisplay {
 public:
  explicit ProgressDisplay(uint32_t exponent);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { erase(); }

  void show(const job::Progress& progress);
  void erase() const;

 private:
  uint32_t exponent_;
  bool on_terminal_;
  std::optional<std::chrono::steady_clock::time_point> next_line_;
};

}  // namespace gimpsd::cli
