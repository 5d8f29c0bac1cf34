// `gimpsd bench`: the speed of a PRP test, or of another kind of work.
#include "daemon/cli/bench_factoring.h"
#include "daemon/cli/bench_proof.h"
#include "daemon/cli/bench_subject.h"
#include "daemon/cli/json_line.h"
#include "daemon/cli/progress_display.h"
#include "daemon/common/log.h"
#include "daemon/job/meter.h"
#include "engine/math/numbers.h"
#include "engine/work/benchmark/benchmark.h"
#include "engine/work/benchmark/loop_benchmark.h"

namespace gimpsd::cli {
namespace {

Benchmark run_with_progress(const Device& device, const std::string& work, BenchmarkRequest request) {
  if (work == "ll") return time_loop(device, request, Loop::lucas_lehmer);
  if (work == "p-1-stage-1") return time_loop(device, request, Loop::stage_1);
  if (work == "p-1-stage-2") return time_loop(device, request, Loop::stage_2);
  ProgressDisplay display(request.engine.exponent);
  job::Meter meter([&](const job::Progress& progress) { display.show(progress); });
  request.after_stride = [&](uint64_t squarings, uint64_t of) {
    if (squarings == of) return;
    meter.begin(job::Stage::bench, {.squarings = of});
    meter.reached(squarings, 0);
    meter.tick(squarings);
  };
  return run_benchmark(device, request);
}

}  // namespace

Exit bench(const CommonOptions& common, const BenchOptions& options) {
  if (!is_exponent(options.exponent)) {
    throw std::invalid_argument(fmt::format("the exponent {} is not a prime from 3 to 2^31", options.exponent));
  }
  if (options.proof_power && options.work != "proof") throw std::invalid_argument("--proof-power needs --work proof");
  if (options.bits && options.work != "tf") throw std::invalid_argument("--bits needs --work tf");
  if (options.work == "proof") return bench_proof(common, options);
  if (options.jobs > 1 && options.work != "prp") throw std::invalid_argument("--jobs needs --work prp");
  if (options.work == "tf") return bench_factoring(common, options);
  const BenchSubject subject(common, options);
  const uint32_t p = subject.request.exponent;
  const DeviceInfo& info = subject.device->info();
  const Benchmark result = run_with_progress(*subject.device, options.work,
                                             {.engine = subject.request,
                                              .iterations = options.iterations,
                                              .jobs = options.jobs,
                                              .check_roundoff_always = options.watch,
                                              .lucas_check = lucas_check_for(subject.settings, info)});

  const Accuracy& accuracy = result.accuracy;
  const std::string roundoff = fmt::format("round-off {:.4f} at most and {:.5f} rms, largest carry {}",
                                           accuracy.max_roundoff, accuracy.mean_roundoff, accuracy.max_carry);
  if (!result.check_passed) {
    throw std::runtime_error(fmt::format("the closing check failed with plan {}: {}", result.method.plan, roundoff));
  }
  const double microseconds = result.seconds_per_squaring * 1e6;
  const std::string res64 = fmt::format("{:016x}", result.res64);
  if (common.json) {
    print_json({{"device", info.name},
                {"device_id", info.id()},
                {"exponent", p},
                {"work", options.work},
                {"plan", result.method.plan},
                {"arithmetic", result.method.arithmetic},
                {"fft_length", result.method.length},
                {"iterations", result.iterations},
                {"jobs", options.jobs},
                {"us_per_iteration", microseconds},
                {"res64", res64},
                {"max_roundoff", accuracy.max_roundoff},
                {"rms_roundoff", accuracy.mean_roundoff},
                {"max_carry", accuracy.max_carry}});
    return Exit::done;
  }
  print_line(fmt::format("M{} on {}, plan {}", p, log::sanitized(describe(info)), result.method.plan));
  print_line(fmt::format(
      "{:.2f} us per iteration{}{}", microseconds,
      options.jobs > 1 ? fmt::format(" with {} jobs at once", options.jobs) : "",
      options.work.starts_with("p-1") ? "" : ", or " + log::duration(result.seconds_per_squaring * p) + " per test"));
  print_line(fmt::format("res64 {} after {} iterations; the check passed", res64, result.iterations));
  if (result.method.length > 0) print_line(fmt::format("{} words, {}", result.method.length, roundoff));
  return Exit::done;
}

}  // namespace gimpsd::cli
