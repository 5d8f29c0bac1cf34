// `gimpsd tune` through the real executable.
#include <nlohmann/json.hpp>

#include "daemon/tuning/timing_files.h"
#include "tests/end_to_end/installation.h"

namespace fs = std::filesystem;

// One second leaves time for the default plan alone. Other tests compile that too, and the integer one.
TEST_CASE("on OpenCL, tune times and checks a plan, and a later start uses the best of the stored timings") {
  const Scratch state;
  const Scratch cache;
  fs::create_directories(GIMPSD_BUILD_DIR "/cache/gimpsd/programs");
  fs::create_directory_symlink(GIMPSD_BUILD_DIR "/cache/gimpsd/programs", cache / "programs");
  const auto report = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--exponent", "11213", "--json", "--dir", state.path()});
    const Ended ended = run_gimpsd(words, {"CACHE_DIRECTORY=" + cache.path().string()});
    INFO(ended.err);
    REQUIRE(ended.code == 0);
    return nlohmann::json::parse(ended.out);
  };
  const nlohmann::json device = report({"tune", "--seconds", "1"}).at("devices").at(0);
  CHECK(device.at("timings") == nlohmann::json::array({device.at("best")}));
  CHECK(device.at("best").at("us_per_iteration") > 0);
  CHECK(report({"bench", "--iterations", "50"}).at("plan") == device.at("best").at("plan"));

  // That is the default, which would serve without any timings. So another plan is entered as twice as fast.
  gimpsd::tuning::TimingFiles files(cache / "timings");
  const std::string aid = fs::directory_iterator(cache / "timings")->path().filename();
  gimpsd::tuning::Timing first = files.load(aid).at(0);
  first.noise = 0;
  gimpsd::tuning::Timing other = first;
  other.plan = report({"bench", "--iterations", "50", "--arithmetic", "integer"}).at("plan");
  other.seconds /= 2;
  REQUIRE(other.plan != first.plan);
  files.store(aid, {first, other});
  CHECK(report({"bench", "--iterations", "50"}).at("plan") == other.plan);
}

TEST_CASE_METHOD(Offline, "tune refuses a composite exponent, and a device on which the service is working") {
  CHECK(gimpsd({"tune", "--exponent", "11211"}).code == 2);
  CHECK_THAT(gimpsd({"tune"}).out, contains("no plans to choose from"));

  gimpsd::replace_file(dir / "worktodo.txt", fmt::format("PRP={}\n", endless));
  const Process service = start();
  REQUIRE(eventually([&] { return gimpsd({"status", "--json"}).out.find(R"("stage":"PRP")") != std::string::npos; }));
  const Ended refused = gimpsd({"tune"});
  CHECK(refused.code == 4);
  CHECK_THAT(refused.err, contains("gimpsd pause"));
}
