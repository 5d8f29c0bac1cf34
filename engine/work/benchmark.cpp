#include "engine/work/benchmark.h"

#include <algorithm>
#include <future>
#include <list>
#include <vector>

#include "engine/gmp/reference.h"
#include "engine/work/chain.h"
#include "engine/work/numbers.h"

namespace gimpsd {
namespace {

constexpr uint64_t usual_iterations = 20'000;

EngineRequest for_jobs(const BenchmarkRequest& request) {
  EngineRequest engine = request.engine;
  engine.beside_another = request.jobs > 1;
  return engine;
}

struct Runner {
  Runner(const Device& device, const BenchmarkRequest& request, std::function<void()> after_stride)
      : engine(open_engine(device, for_jobs(request))), pacer({}, std::move(after_stride)) {
    engine->watch_every_squaring(request.watch_every_squaring);
  }

  // Compiles the kernels, wakes the device and finds its speed. The value is of full length, as 3 is not.
  void warm_up(uint64_t most_iterations) {
    const Stopwatch stopwatch;
    const mpz_class dense = gmp_randclass(gmp_randinit_default).get_z_bits(engine->exponent());
    Chain scratch(*engine, ChainState::start(dense, 0, block_size(engine->exponent(), most_iterations)));
    while (scratch.iteration() < 3 || (scratch.iteration() < most_iterations && stopwatch.seconds() < 0.5)) {
      scratch.advance_to(scratch.iteration() + pacer.room(), pacer);
    }
    engine->take_accuracy();
  }

  std::unique_ptr<Engine> engine;
  Pacer pacer;
  std::optional<Chain> chain;
};

// A round number that takes at most about ten seconds, and that gets well past the short first values.
uint64_t iterations_for(double seconds_per_iteration) {
  for (const uint64_t iterations : std::initializer_list<uint64_t>{usual_iterations, 10'000, 2000, 1000, 200, 100}) {
    if (static_cast<double>(iterations) * seconds_per_iteration <= 10) return iterations;
  }
  return 50;
}

}  // namespace

Benchmark run_benchmark(const Device& device, const BenchmarkRequest& request) {
  Benchmark result;
  std::list<Runner> runners;
  uint64_t spent_warming_up = 0;
  const auto block = [&] { return block_size(request.engine.exponent, result.iterations); };
  const auto report = [&] {
    if (!runners.front().chain || !request.after_stride) return;
    request.after_stride(runners.front().pacer.spent() - spent_warming_up,
                         result.iterations + squarings_to_check(result.iterations, block()));
  };
  while (runners.size() < request.jobs) {
    runners.emplace_back(device, request, runners.empty() ? std::function<void()>(report) : nullptr);
  }
  for (Runner& runner : runners) runner.warm_up(request.iterations.value_or(usual_iterations));
  result.iterations =
      request.iterations.value_or(iterations_for(runners.back().pacer.seconds_per_product() * request.jobs));
  spent_warming_up = runners.front().pacer.spent();
  for (Runner& runner : runners) {
    runner.chain.emplace(*runner.engine, ChainState::start(3, 0, block()));
    runner.engine->wait();
  }

  const Stopwatch stopwatch;
  std::vector<std::future<void>> running;
  running.reserve(runners.size());
  for (Runner& runner : runners) {
    running.push_back(std::async(std::launch::async, [&] {
      runner.chain->advance_to(result.iterations, runner.pacer);
      runner.engine->wait();
    }));
  }
  for (std::future<void>& job : running) job.get();
  result.seconds_per_squaring = stopwatch.seconds() / static_cast<double>(result.iterations * request.jobs);

  for (Runner& runner : runners) {
    const ChainState state = runner.chain->state();
    const bool holds = Chain::check(*runner.engine, state, runner.pacer);
    result.method = runner.engine->method();
    result.res64 = low64(state.x);
    result.accuracy = runner.engine->take_accuracy();
    result.check_passed = holds && !result.accuracy.failed;
    if (!result.check_passed) break;
  }
  return result;
}

}  // namespace gimpsd
