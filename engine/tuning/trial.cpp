#include "engine/tuning/trial.h"

#include <algorithm>
#include <array>
#include <list>

#include "engine/work/common/self_test.h"
#include "engine/work/common/timed_job.h"

namespace gimpsd::tuning {
namespace {

constexpr double sample_seconds = 0.2;

// The engines of one trial.
class TestBench {
 public:
  TestBench(const Device& device, const EngineRequest& request, unsigned jobs, const Clock& now,
            const std::stop_token& stop)
      : now_(now) {
    Pacer(stop, {}).stop_if_asked();
    while (jobs_.size() < jobs) jobs_.push_back({device.open(request), Pacer(stop, {})});
  }

  // Returns what is wrong, if anything. The Gerbicz check alone would not notice arithmetic with the wrong modulus.
  std::string examine() {
    try {
      quick_self_test(*first().engine, first().pacer);
      return "";
    } catch (const DeviceError& error) {
      return error.what();
    }
  }

  void measure(Trial& trial) {
    const mpz_class dense = dense_value(first().engine->exponent());
    Residue x = first().engine->make(dense);
    const uint32_t block = squarings_in_a_sample(x);
    const auto copy = [&] {
      for (uint32_t i = 0; i < block; ++i) first().engine->clone(x);
    };
    const double seconds_to_copy = seconds_for(copy) / block;

    for (TimedJob& job : jobs_) job.chain.emplace(*job.engine, GerbiczState::start(dense, 0, block));
    sample(block);  // to warm up
    std::array<double, 5> samples{};
    for (double& seconds : samples) seconds = sample(block);
    std::ranges::sort(samples);
    trial.timing.seconds = samples[2];
    trial.timing.noise = (samples[3] - samples[1]) / 2 / samples[2];
    trial.timing.copies = seconds_to_copy > 0 ? samples[2] / seconds_to_copy : 0;
  }

  std::string_view check() {
    for (TimedJob& job : jobs_) {
      if (!GerbiczChain::check(*job.engine, job.chain->state(), job.pacer)) return "it fails the Gerbicz check";
      if (job.engine->take_accuracy().failed) return "its round-off is too large";
    }
    return "";
  }

 private:
  TimedJob& first() { return jobs_.front(); }

  double seconds_for(const std::function<void()>& work) {
    first().engine->wait();
    const double began = now_();
    work();
    first().engine->wait();
    return now_() - began;
  }

  uint32_t squarings_in_a_sample(Residue& x) {
    for (uint32_t count = 4;; count *= 2) {
      const double seconds = seconds_for([&] { first().pacer.square(*first().engine, x, count); });
      if (seconds >= sample_seconds / 2) return std::max(static_cast<uint32_t>(count * sample_seconds / seconds), 4U);
    }
  }

  // The seconds for each squaring, while every job does one block.
  double sample(uint32_t block) {
    return seconds_for([&] { advance_together(jobs_, block); }) / static_cast<double>(block * jobs_.size());
  }

  const Clock& now_;
  std::list<TimedJob> jobs_;
};

}  // namespace

Trial try_plan(const Device& device, const EngineRequest& request, const Clock& now, const std::stop_token& stop) {
  Trial trial{{.plan = request.plan, .jobs = request.beside_another ? 2U : 1U}};
  Timing& timing = trial.timing;
  try {
    const double began = now();
    TestBench bench(device, request, timing.jobs, now, stop);
    trial.seconds_to_open = now() - began;
    timing.trouble = bench.examine();
    if (timing.trouble.empty()) {
      bench.measure(trial);
      timing.trouble = bench.check();
    }
    if (!timing.trouble.empty()) timing.verdict = Timing::Verdict::wrong;
  } catch (const Stopped&) {
    throw;
  } catch (const std::exception& error) {
    timing.verdict = Timing::Verdict::failed;
    timing.trouble = error.what();
  }
  return trial;
}

}  // namespace gimpsd::tuning
