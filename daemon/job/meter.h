// Turns a job's count of products into progress, a steady speed and an ETA.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "daemon/job/job.h"

namespace gimpsd::job {

class Meter {
 public:
  explicit Meter(std::function<void(const Progress&)> report) : report_(std::move(report)) {}

  // A chain of so many squarings begins, after which the job will take so many more products.
  void begin_chain(std::string stage, uint64_t squarings, uint64_t products_after);
  void reached(uint64_t iteration, unsigned errors);
  void begin_proof(uint64_t products);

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
  uint64_t total_ = 0;
  uint64_t products_after_ = 0;
  uint64_t spent_ = 0;
  std::optional<uint64_t> spent_before_proof_;
  Reading older_;  // The speed is taken since this one, which the newer replaces every so often.
  Reading newer_;
};

}  // namespace gimpsd::job
