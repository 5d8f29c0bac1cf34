// `gimpsd tune` through the real executable.
#include <nlohmann/json.hpp>

#include "tests/end_to_end/installation.h"

// One second leaves time for the default plan alone, which other tests compile too.
TEST_CASE("on OpenCL, tune times and checks a plan, which bench then uses") {
  const Scratch state;
  const Ended tuned = run_gimpsd({"tune", "--exponent", "11213", "--seconds", "1", "--json", "--dir", state.path()});
  INFO(tuned.err);
  REQUIRE(tuned.code == 0);
  const nlohmann::json device = nlohmann::json::parse(tuned.out).at("devices").at(0);
  CHECK(device.at("timings") == nlohmann::json::array({device.at("best")}));
  CHECK(device.at("best").at("us_per_iteration") > 0);

  const Ended timed =
      run_gimpsd({"bench", "--exponent", "11213", "--iterations", "50", "--json", "--dir", state.path()});
  CHECK(nlohmann::json::parse(timed.out).at("plan") == device.at("best").at("plan"));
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
