#include "engine/work/benchmark/benchmark.h"

#include <list>

#include "engine/gmp/reference.h"
#include "engine/math/numbers.h"
#include "engine/work/common/timed_job.h"

namespace gimpsd {
namespace {

constexpr uint64_t usual_iterations = 20'000;

// The first iterations from 3 have small residues, which run faster. Even the minimum of 50 goes well past those.
uint64_t iterations_for(double seconds_per_iteration) {
  for (const uint64_t iterations : std::initializer_list<uint64_t>{usual_iterations, 10'000, 2000, 1000, 200, 100}) {
    if (static_cast<double>(iterations) * seconds_per_iteration <= 10) return iterations;
  }
  return 50;
}

}  // namespace

uint64_t warm_up(Engine& engine, Pacer& pacer, const BenchmarkRequest& request) {
  const Stopwatch stopwatch;
  const uint32_t p = engine.exponent();
  const uint64_t most = request.iterations.value_or(usual_iterations);
  GerbiczChain scratch(engine, GerbiczState::start(dense_value(p), 0, block_size(p, most)));
  while (scratch.iteration() < 3 || (scratch.iteration() < most && stopwatch.seconds() < 0.5)) {
    scratch.advance_to(scratch.iteration() + pacer.room(), pacer);
  }
  engine.take_accuracy();
  return request.iterations.value_or(iterations_for(pacer.seconds_per_product() * request.jobs));
}

Benchmark run_benchmark(const Device& device, const BenchmarkRequest& request) {
  Benchmark result;
  std::list<TimedJob> jobs;
  uint64_t spent_warming_up = 0;
  const auto block = [&] { return block_size(request.engine.exponent, result.iterations); };
  const auto report = [&] {
    if (!jobs.front().chain || !request.after_stride) return;
    request.after_stride(jobs.front().pacer.spent() - spent_warming_up,
                         result.iterations + squarings_to_check(result.iterations, block()));
  };
  EngineRequest of_each = request.engine;
  of_each.beside_another = request.jobs > 1;
  while (jobs.size() < request.jobs) {
    jobs.push_back({open_engine(device, of_each)});
    jobs.back().engine->check_roundoff_always(request.check_roundoff_always);
  }
  jobs.front().pacer = Pacer({}, report);
  for (TimedJob& job : jobs) result.iterations = warm_up(*job.engine, job.pacer, request);
  spent_warming_up = jobs.front().pacer.spent();
  for (TimedJob& job : jobs) {
    job.chain.emplace(*job.engine, GerbiczState::start(3, 0, block()));
    job.engine->wait();
  }

  const Stopwatch stopwatch;
  advance_together(jobs, result.iterations);
  result.seconds_per_squaring = stopwatch.seconds() / static_cast<double>(result.iterations * request.jobs);

  for (TimedJob& job : jobs) {
    const GerbiczState state = job.chain->state();
    const bool holds = GerbiczChain::check(*job.engine, state, job.pacer);
    result.method = job.engine->method();
    result.res64 = low64(state.x);
    result.accuracy = job.engine->take_accuracy();
    result.check_passed = holds && !result.accuracy.failed;
    if (!result.check_passed) break;
  }
  return result;
}

}  // namespace gimpsd
