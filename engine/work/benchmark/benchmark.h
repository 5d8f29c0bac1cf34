// Times the loop of a PRP test from 3, Gerbicz's products included and the closing check left out.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "engine/device.h"
#include "engine/work/common/pacer.h"
#include "engine/work/lucas_lehmer/lucas_check.h"

namespace gimpsd {

struct BenchmarkRequest {
  EngineRequest engine;
  std::optional<uint64_t> iterations;  // unset: 20,000, or fewer on a slow device
  unsigned jobs = 1;                   // that run at once, each on an engine of its own
  bool watch_every_squaring = false;
  LucasCheck lucas_check = LucasCheck::twice;                         // for the loop of that test
  std::function<void(uint64_t squarings, uint64_t of)> after_stride;  // of the first job, its closing check included
};

struct Benchmark {
  Method method;
  uint64_t iterations = 0;
  double seconds_per_squaring = 0;  // the time divided by the squarings of all jobs
  uint64_t res64 = 0;
  Accuracy accuracy;
  bool check_passed = true;
};

Benchmark run_benchmark(const Device& device, const BenchmarkRequest& request);

// Wakes the device and finds its speed. Returns how many iterations to time: the request's, or else a round number that
// takes at most about ten seconds.
uint64_t warm_up(Engine& engine, Pacer& pacer, const BenchmarkRequest& request);

}  // namespace gimpsd
