// `gimpsd bench` through the real executable.
#include <csignal>
#include <filesystem>

#include "tests/support/catch.h"
#include "tests/support/process.h"

TEST_CASE("bench refuses several jobs of a kind that it would time alone") {
  const Scratch state;
  for (const char* work : {"ll", "proof"}) {
    const Ended ended = run_gimpsd(
        {"bench", "--dir", state.path(), "--jobs", "2", "--work", work, "--device", "gmp", "--exponent", "521"});
    CHECK(ended.code == 2);
    CHECK_THAT(ended.err, contains("--jobs needs --work prp"));
  }
}

TEST_CASE("the rehearsal of a proof leaves nothing behind when it is stopped") {
  const Scratch state, temporary;
  Process bench({"bench", "--work", "proof", "--device", "gmp", "--exponent", "5100071", "--dir", state.path()},
                {"TMPDIR=" + temporary.path().string()});
  REQUIRE(eventually([&] { return !std::filesystem::is_empty(temporary.path()); }));
  bench.signal(SIGINT);
  const Ended ended = bench.wait();
  CHECK((ended.code == 0 && ended.out.empty()));
  CHECK(std::filesystem::is_empty(temporary.path()));
}
