#include "daemon/common/retry_policy.h"

#include "tests/support/catch.h"

using gimpsd::RetryPolicy;
using namespace std::chrono_literals;

TEST_CASE("the wait doubles up to 60 times the first, with jitter, and obeys the server") {
  const RetryPolicy policy(1min);
  CHECK(policy.after_failures(1) == 1min);
  CHECK(policy.after_failures(6) == 32min);
  CHECK(policy.after_failures(7) == 1h);
  CHECK(policy.after_failures(4'000'000'000) == 1h);
  CHECK(policy.after_failures(2, 0.5) == 135s);
  CHECK(policy.after_failures(1, 0, 10min) == 10min);
  CHECK(policy.after_failures(1, 0, 1000h) == 24h);
}

TEST_CASE("the waits after refusals, hangs and failing jobs grow up to their limits") {
  const RetryPolicy policy(1min);
  CHECK(policy.after_refusals(1).value() == 1h);
  CHECK(policy.after_refusals(4).value() == 48h);
  CHECK_FALSE(policy.after_refusals(5));
  CHECK(policy.after_hang(0) == 1h);
  CHECK(policy.after_hang(4) == 16h);
  CHECK(policy.after_hang(4'000'000'000) == 24h);
  CHECK(policy.pause_in_fetching(0) == 0min);
  CHECK(policy.pause_in_fetching(3) == 63min);
  CHECK(policy.pause_in_fetching(4'000'000'000) == 24h);
}
