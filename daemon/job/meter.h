// Turns a job's count of products into progress, a steady speed and an ETA.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "daemon/job/progress.h"

namespace gimpsd::job {

class Meter {
 public:
  explicit Meter(std::function<void(const Progress&)> report) : report_(std::move(report)) {}

  // What a stage takes.
  struct Load {
    uint64_t squarings = 0;      // that count as iterations
    uint64_t closing = 0;        // products that follow them: a check, or all of a proof
    uint64_t later = 0;          // products of the stages after it
    unsigned per_iteration = 1;  // products; Lucas-Lehmer's check makes it 2
  };
  void begin(std::string stage, Load load);
  void reached(uint64_t iteration, unsigned errors);

  // A tick also reports. `spent` counts all products of this run, those of checks included.
  void tick(uint64_t spent);
  void report();

 private:
  struct Reading {
    std::chrono::steady_clock::time_point time;
    uint64_t spent = 0;
  };

  std::function<void(const Progress&)> report_;
  Progress progress_;
  Load load_;
  double us_per_product_ = 0;
  uint64_t spent_ = 0;
  uint64_t spent_before_closing_ = 0;
  Reading older_;  // The speed is taken since this one, which the newer replaces every so often.
  Reading newer_;
};

}  // namespace gimpsd::job
