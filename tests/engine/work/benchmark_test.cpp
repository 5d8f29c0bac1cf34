// The benchmarks compute what they say that they time, and notice when it is wrong.
#include <chrono>
#include <thread>

#include "engine/gmp/reference.h"
#include "engine/math/numbers.h"
#include "engine/work/benchmark/loop_benchmark.h"
#include "tests/support/catch.h"
#include "tests/support/faulty_device.h"
#include "tests/support/known_answers.h"

using namespace gimpsd;

TEST_CASE("a benchmark gives the residue after exactly its iterations, and notices an error") {
  const Benchmark twice = run_benchmark(*gmp::device(), {.engine = {10'007}, .iterations = 333, .jobs = 2});
  CHECK(twice.res64 == low64(iterate(10'007, 333)));
  CHECK(twice.check_passed);

  FaultyDevice device;
  const mpz_class x_100 = iterate(10'007, 100);
  device.after_squaring = [&](const auto& product) { product.add(product.exact.value(product.x) == x_100); };
  CHECK_FALSE(run_benchmark(device, {.engine = {10'007}, .iterations = 333}).check_passed);
}

TEST_CASE("every loop passes its closing check, at any exponent, and fails it on a device that errs") {
  const Loop loop = GENERATE(Loop::lucas_lehmer, Loop::stage_1, Loop::stage_2);
  for (const uint32_t p : {3, 5, 521}) {
    CAPTURE(loop, p);
    CHECK(time_loop(*gmp::device(), {.engine = {p}, .iterations = 100}, loop).check_passed);
  }

  FaultyDevice device;
  device.after_squaring = [&](const auto& product) { product.add(device.squarings % 7 == 0 ? 1 : 0); };
  CHECK_FALSE(
      time_loop(device, {.engine = {.exponent = 10'007, .memory_gib = 0}, .iterations = 100}, loop).check_passed);
}

// Three squarings take all the time of the warm-up, and load can only make them slower.
TEST_CASE("a slow device is given fewer iterations of the other loops too") {
  FaultyDevice device;
  device.after_squaring = [&](const auto&) {
    if (device.squarings <= 3) std::this_thread::sleep_for(std::chrono::milliseconds(250));
  };
  const Benchmark timed = time_loop(device, {.engine = {10'007}}, Loop::lucas_lehmer);
  CHECK(timed.iterations == 50);
  CHECK(timed.check_passed);
}
