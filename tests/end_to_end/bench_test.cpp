// `gimpsd bench` through the real executable.
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <utility>

#include "tests/support/catch.h"
#include "tests/support/process.h"

TEST_CASE("bench says so when it cannot time several jobs of a kind") {
  const Scratch state;
  const auto [work, code] = GENERATE(std::pair("ll", 2), std::pair("proof", 0));
  const Ended ended = run_gimpsd(
      {"bench", "--dir", state.path(), "--jobs", "2", "--work", work, "--device", "gmp", "--exponent", "521"});
  CHECK(ended.code == code);
  CHECK_THAT(ended.err, contains("--jobs"));
}

TEST_CASE("the rehearsal of a proof leaves nothing behind when it is stopped") {
  const Scratch state, temporary;
  Process bench({"bench", "--work", "proof", "--device", "gmp", "--exponent", "5100071", "--dir", state.path()},
                {"TMPDIR=" + temporary.path().string()});
  // The thread sanitizer puts a file there before gimpsd can take a signal, so only a folder counts.
  REQUIRE(eventually([&] {
    return std::ranges::any_of(std::filesystem::directory_iterator(temporary.path()),
                               [](const auto& entry) { return entry.is_directory(); });
  }));
  bench.signal(SIGINT);
  const Ended ended = bench.wait();
  CHECK(ended.code == 0);
  CHECK(ended.out.empty());
  CHECK(std::filesystem::is_empty(temporary.path()));
}
