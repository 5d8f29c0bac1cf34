// Times the inner loops of the Lucas-Lehmer test and of P-1's two stages, and checks that each computed correctly.
#include "engine/work/benchmark/loop_benchmark.h"

#include <algorithm>
#include <utility>

#include "engine/device_memory.h"
#include "engine/gmp/reference.h"
#include "engine/math/numbers.h"
#include "engine/work/common/timed_job.h"
#include "engine/work/lucas_lehmer/lucas_lehmer.h"
#include "engine/work/p_minus_1/p_minus_1.h"

namespace gimpsd {
namespace {

constexpr SmoothBounds usual_bounds{1'000'000, 30'000'000};

class LoopTimer {
 public:
  LoopTimer(const Device& device, const BenchmarkRequest& request)
      : device_(device), request_(request), engine_(open_engine(device, request.engine)) {
    result_.method = engine_->method();
    result_.iterations = warm_up(*engine_, pacer_, request);
  }

  // The Jacobi check would take far longer than the timed loop. So the result is compared with that of a run with
  // another shift, which also warms the device up.
  void lucas_lehmer() {
    LucasSequence reference(*engine_, {.shift = engine_->exponent() / 5}, LucasCheck::jacobi);
    reference.advance_to(result_.iterations, pacer_);
    LucasSequence sequence(*engine_, {.shift = engine_->exponent() / 2}, request_.lucas_check);
    time([&] { sequence.advance_to(result_.iterations, pacer_); });
    const mpz_class s = sequence.value();
    conclude(s, s == reference.value() && sequence.confirms(s));
  }

  void stage_1() {
    RunSpec spec = stage_1_spec(engine_->exponent(), usual_bounds.b1);
    result_.iterations = std::min(result_.iterations, spec.end);
    // The final Gerbicz check costs a block of squarings, so the block is made no longer than the timed loop.
    spec.start.block = static_cast<uint32_t>(std::min<uint64_t>(spec.start.block, result_.iterations));
    GerbiczChain(*engine_, spec.start, spec.triplings).advance_to(result_.iterations / 4 + 1, pacer_);
    GerbiczChain chain(*engine_, spec.start, spec.triplings);
    time([&] { chain.advance_to(result_.iterations, pacer_); });
    const GerbiczState state = chain.state();
    conclude(state.x, GerbiczChain::check(*engine_, state, pacer_, spec.triplings));
  }

  // The blocks are from the middle of the range, where the primes are as dense as on average.
  void stage_2() {
    const size_t buffers = stage_2_buffers(result_.method, device_.info(), {request_.engine.memory_gib});
    const mpz_class x = dense_value(engine_->exponent()) | 1;
    Stage2 stage(*engine_, x, best_pairing(usual_bounds, buffers), {.covered = usual_bounds.b2 / 2}, UINT32_MAX,
                 pacer_);
    stage.advance(pacer_);
    const uint64_t wanted = std::exchange(result_.iterations, 0);
    time([&] {
      while (result_.iterations < wanted) result_.iterations += stage.advance(pacer_) + 2;
    });
    const mpz_class product = stage.product();
    conclude(product, stage.check(product, pacer_));
  }

  const Benchmark& result() const { return result_; }

 private:
  void time(const std::function<void()>& loop) {
    engine_->wait();
    const Stopwatch stopwatch;
    loop();
    engine_->wait();
    result_.seconds_per_squaring = stopwatch.seconds() / static_cast<double>(result_.iterations);
  }

  void conclude(const mpz_class& last, bool holds) {
    result_.res64 = low64(last);
    result_.accuracy = engine_->take_accuracy();
    result_.check_passed = holds && !result_.accuracy.failed;
  }

  const Device& device_;
  const BenchmarkRequest& request_;
  std::unique_ptr<Engine> engine_;
  Pacer pacer_;
  Benchmark result_;
};

}  // namespace

Benchmark time_loop(const Device& device, const BenchmarkRequest& request, Loop loop) {
  LoopTimer timer(device, request);
  if (loop == Loop::lucas_lehmer) timer.lucas_lehmer();
  if (loop == Loop::stage_1) timer.stage_1();
  if (loop == Loop::stage_2) timer.stage_2();
  return timer.result();
}

}  // namespace gimpsd
