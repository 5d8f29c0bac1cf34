// Trial factoring through the real executable and its kernels.
#include "daemon/job/factoring_checkpoint.h"
#include "daemon/job/job.h"
#include "daemon/job/name.h"
#include "tests/end_to_end/installation.h"

using namespace gimpsd;

// The factor is in class 3988 of 4620, and the level takes a CPU some seconds.
TEST_CASE("on OpenCL, trial factoring finds a factor that lies past a kill") {
  constexpr const char* line = "Factor=800003387,60,61";
  const Scratch state;
  replace_file(state / "gimpsd.toml", "[storage]\ncheckpoint_seconds = 0.02");
  const std::vector<std::string> command{"test", line, "--dir", state.path()};
  const auto folder = state / "work" / job::name(primenet::parse_assignment(line));
  {
    Process first(command);
    REQUIRE(eventually([&] { return !first.running() || job::has_factoring_checkpoint(folder); }));
  }
  const auto saved = job::load_factoring_checkpoint(folder, {800'003'387, 60, 61});
  const Ended second = run_gimpsd(command);
  CHECK_THAT(second.out, contains(R"("factors":["1872829253857283873"])"));
  // A fast device is done before the kill.
  if (saved && saved->next_class < factoring::classes) {
    CHECK_THAT(second.err, contains(fmt::format("resuming at class {} ", saved->next_class)));
  }
}

TEST_CASE_METHOD(Offline, "bench times trial factoring, and refuses what it cannot time") {
  const Ended timed = gimpsd({"bench", "--work", "tf", "--json"});
  CHECK_THAT(timed.out, contains(R"("bits":77,"method":"gmp")") && contains(R"("seconds_per_class":)"));

  const auto refusal = [&](const std::vector<std::string>& words) {
    const Ended ended = gimpsd(words);
    CHECK(ended.code == 2);
    return ended.err;
  };
  CHECK_THAT(refusal({"bench", "--work", "tf", "--bits", "20"}), contains("too quick"));
  CHECK_THAT(refusal({"bench", "--work", "tf", "--bits", "96"}), contains("from 2 to 95"));
  CHECK_THAT(refusal({"bench", "--work", "tf", "--jobs", "2"}), contains("--jobs"));
  CHECK_THAT(refusal({"bench", "--bits", "70"}), contains("--work tf"));
}
