// The real executable on made-up cards whose compilers are slow, refuse some kernels, crash on them or miscompile them.
#include <csignal>

#include "daemon/devices/machine.h"
#include "tests/end_to_end/fake_machine.h"

using namespace gimpsd;
using namespace fake;
namespace fs = std::filesystem;
using Words = std::vector<std::string>;

namespace {

using Edit = std::array<std::string, 3>;  // as fake_icd.cpp describes

constexpr const char* any_large_program = "#define NVIDIA";
constexpr const char* fp64_transform = "#define LARGEST_TABLE";
constexpr const char* pairs_of_doubles = "#define LIMBS 0";

Edit refuses(const std::string& mark) { return {mark, mark, "#include <none>\n" + mark}; }
Edit ends_process(const std::string& mark, const std::string& how) {
  return {mark, mark, fmt::format("#pragma {}\n{}", how, mark)};
}
Edit slows(const std::string& real) {
  return {"", "const Real h = half_;",
          fmt::format("const Real h = half_; if (sizeof(Real) == sizeof({})) rounds *= 40;", real)};
}

Json edited(Json device, const std::vector<Edit>& edits) {
  device["edits"] = edits;
  return device;
}

// It gets the kernels that other tests give PoCL, which has them in its cache.
Json cpu(const std::vector<Edit>& edits) { return edited(with(rocm(3), {{"is_gpu", false}}), edits); }

// The report of a card that compiles only the probes is quick to make.
Json report_of(const FakeMachine& machine, const Json& card, std::vector<Edit> edits) {
  edits.push_back(refuses(any_large_program));
  machine.list({edited(card, edits)});
  CHECK(machine.call({"report", machine.dir / "report.json"}).code == 1);
  return Json::parse(machine.text("report.json"));
}

}  // namespace

TEST_CASE_METHOD(FakeMachine, "a job whose FP64 plans do not compile runs on integers, unless FP64 is demanded") {
  list({cpu({refuses(fp64_transform)})});
  const Ended ended = call({"test", "11213", "--iterations", "100"});
  CHECK_THAT(ended.err,
             contains("using a slower plan") && contains("do not compile") && contains("arithmetic=integer"));
  CHECK(ended.code == 0);
  CHECK(call({"test", "11239", "--arithmetic", "fp64"}).code == 3);
}

TEST_CASE_METHOD(FakeMachine, "kernels on which the compiler crashes give way to others for a week") {
  list({cpu({ends_process(pairs_of_doubles, GENERATE("exit", "abort", "fault"))})});
  const Words search{"test", "Factor=N/A,86002321,1,45"};
  CHECK(call(search).code != 0);
  const Ended second = call(search);
  CHECK(second.code == 0);
  CHECK_THAT(second.err, contains("compiler has crashed") && contains("trial factoring with 2 limbs"));

  for (const fs::path& file : fs::directory_iterator(hardware / "cache/programs"))
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::days(8));
  list({cpu({ends_process(pairs_of_doubles, "abort")})});
  CHECK(call({"test", "Factor=N/A,86002321,1,46"}).code == 128 + SIGABRT);
}

TEST_CASE_METHOD(FakeMachine, "a kill during a compilation does not count against the kernels") {
  list({cpu({ends_process(pairs_of_doubles, "kill")})});
  for (int run = 0; run < 2; ++run) CHECK(call({"test", "Factor=N/A,86002321,1,45"}).code == 128 + SIGKILL);
}

TEST_CASE_METHOD(FakeMachine, "a service whose compiler crashes on every FP64 plan ends up on integers") {
  list({cpu({ends_process(fp64_transform, "exit")})});
  set("[primenet]\nretry_seconds = 0.02\n[proof]\npower = 0\n[storage]\nkeep_free_gib = 0");
  replace_file(dir / "worktodo.txt", "PRP=11213\n");
  std::string log;
  for (int run = 0; run < 8 && text("results.json.txt").empty(); ++run) {  // as systemd would restart it
    Process service(in_folder({"run", "--device", "0"}), environment);
    REQUIRE(eventually([&] { return !service.running() || !text("results.json.txt").empty(); }));
    log = service.err();
    UNSCOPED_INFO(log);
  }
  CHECK_THAT(log, contains("compiler has crashed") && contains("arithmetic=integer"));
  CHECK_THAT(text("results.json.txt"), contains(R"("status":"P")"));
}

TEST_CASE_METHOD(FakeMachine, "trial factoring gives way to limbs if pairs of doubles do not compile or miss factors") {
  const Edit fault = GENERATE(refuses(pairs_of_doubles), Edit{pairs_of_doubles, "= offset + index", "= 1 + index"});
  list({cpu({fault})});
  const Ended ended = call({"test", "Factor=N/A,86002321,1,45"});
  INFO(ended.err);
  CHECK(ended.code == 0);
  CHECK_THAT(ended.err, contains("using another method") && contains("trial factoring with 2 limbs"));
}

TEST_CASE_METHOD(FakeMachine, "a Vega whose FP64 is timed as slow gets integers, and its report has no identifiers") {
  const std::string secrets = fmt::format("#error {} {} 0000:03:00.0\n", host_name(), dir.path().string());
  const Json report = report_of(*this, rocm(3, "gfx900", "Radeon RX Vega"),
                                {slows("double"), {"", any_large_program, secrets + any_large_program}});
  CHECK(report["finished"] == true);
  CHECK_THAT(report["steps"][0]["plan"], contains("arithmetic=integer"));
  CHECK(report["steps"][1]["passed"] == false);
  CHECK_THAT(report["steps"][1]["reason"], contains("do not compile") && contains("<removed> <removed> <removed>"));
  CHECK_THAT(text("report.json"), contains("Radeon RX Vega") && !contains("/") && !contains("03:00"));
}

TEST_CASE_METHOD(FakeMachine, "an A100 whose FP64 is timed as fast gets it, with the local memory that it grants") {
  Json card = old_nvidia(3);
  answer(card, 0x4000, words({8}));  // compute capability 8.0
  answer(card, 0x4001, words({0}));
  const bool grants_more = GENERATE(true, false);
  std::vector<Edit> edits{slows("float")};
  if (!grants_more) edits.push_back(refuses("kernel void sum_local_memory"));
  CHECK_THAT(report_of(*this, card, edits)["steps"][0]["plan"],
             !contains("arithmetic=integer") && contains(grants_more ? "exchange=whole" : "exchange=halves"));
}

TEST_CASE_METHOD(FakeMachine, "like cards compile once, and a slow compiler is no hang") {
  const Json slow{{"compile_seconds", 5}, {"compile_log", dir / "compilations"}};
  list({with(cpu({}), slow), with(cpu({}), slow)});
  set("[devices]\nhang_seconds = 4\n[proof]\npower = 0\n[storage]\nkeep_free_gib = 0");
  replace_file(dir / "worktodo.txt", "[Worker #1]\nPRP=523\n[Worker #2]\nPRP=541\n");
  const Ended ended = call({"run", "--until-idle", "--device", "0", "--device", "1"});
  CHECK(ended.code == 0);
  CHECK_THAT(ended.err,
             !contains("silent") && contains("device 0 (gfx1100) passes") && contains("device 1 (gfx1100) passes"));
  CHECK(text("compilations") == "compiled\n");
}
