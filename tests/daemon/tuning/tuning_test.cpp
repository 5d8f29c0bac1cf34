// The tuner on a card with scripted plans: by itself, with its files, and in jobs and the service.
#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <thread>

#include "daemon/common/files.h"
#include "daemon/common/log.h"
#include "daemon/common/sealed_file.h"
#include "daemon/service/runtime/runtime.h"
#include "daemon/store/database.h"
#include "daemon/tuning/plan_switcher.h"
#include "daemon/tuning/timing_files.h"
#include "engine/work/common/self_test.h"
#include "primenet/worktodo.h"
#include "tests/daemon/tuning/scripted_card.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

using namespace gimpsd;
using namespace std::chrono_literals;
using Flaw = ScriptedPlan::Flaw;
using Names = std::vector<std::string>;
using tuning::Timing;
namespace fs = std::filesystem;

namespace {

constexpr uint32_t p = 10'007;
constexpr double a_whole_test = p;
constexpr std::time_t hour = 3600, day = 24 * hour;
constexpr const char* integer = "b,arithmetic=integer";

struct Bench {
  Bench() { log::set_level(log::Level::silent); }
  ~Bench() { log::set_level(log::Level::info); }

  // Each is as a new start of the program.
  std::shared_ptr<tuning::Tuner> tuner() const {
    const auto now = [card = card] { return card->now.load(); };
    return std::make_shared<tuning::Tuner>(card, tuning::Surroundings{std::make_shared<tuning::TimingFiles>(timings),
                                                                      kernels, now, 1e7, [this] { return date; }});
  }

  // The plans that it timed, with "2 " before a pair.
  Names tune(const EngineRequest& request = {p}) const {
    Names timed;
    tuner()->tune_briefly(request, stop.get_token(),
                          [&](const Timing& one) { timed.push_back((one.jobs == 2 ? "2 " : "") + one.plan); });
    return timed;
  }
  std::string plan_for(const EngineRequest& request = {p}) const { return tuner()->open(request)->method().plan; }
  bool is_due(const EngineRequest& request = {p}) const { return tuner()->is_due(request, a_whole_test); }

  Names opened_for(uint32_t exponent) const {
    Names names;
    for (const auto& [of, name] : card->opened) {
      if (of == exponent) names.push_back(name);
    }
    return names;
  }

  Scratch dir;
  fs::path timings = dir / "timings";
  std::string kernels = "these";
  std::time_t date = 1'800'000'000;
  std::shared_ptr<ScriptedCard> card = std::make_shared<ScriptedCard>();
  std::stop_source stop;
};

// As on an H100: a chain is best alone, and two jobs do better still with a launch for each pass.
std::vector<ScriptedPlan> chain_and_pass(double pass_in_a_pair = 0.009) {
  return {{.name = "chain", .chained = true}, {.name = "pass", .squaring = 0.011, .in_a_pair = pass_in_a_pair}};
}

bool is_right(const primenet::Result& result) {
  const mpz_class m = (mpz_class(1) << result.exponent) - 1;
  mpz_class residue = 3;
  mpz_powm(residue.get_mpz_t(), residue.get_mpz_t(), mpz_class(m - 1).get_mpz_t(), m.get_mpz_t());
  return res64_of(result) == fmt::format("{:016x}", residue.get_ui());
}

}  // namespace

TEST_CASE_METHOD(Bench, "the fastest plan is found once and remembered, and until then the default serves") {
  card->script = {{"a"}, {"b", 0.012}, {"c", 0.008}, {"d", 0.009}};
  CHECK(plan_for() == "a");
  CHECK(is_due());
  tune();
  CHECK(plan_for() == "c");
  CHECK(!is_due());
  CHECK(std::abs(tuner()->choice({p}).alone->seconds - 0.008) < 1e-9);
  CHECK(plan_for({10'009}) == "c");
  CHECK(!is_due({10'009}));
}

TEST_CASE_METHOD(Bench, "a plan that is wrong is dropped however fast it is, be it the default") {
  const Flaw flaw = GENERATE(Flaw::does_not_open, Flaw::wrong_product, Flaw::wrong_now_and_then, Flaw::round_off);
  card->script = {{"a"}, {"b", 0.012}, {"c", 0.008}};
  const size_t flawed = GENERATE(0, 2);
  card->script[flawed].squaring = 0.005;
  card->script[flawed].flaw = flaw;
  tune();
  CHECK(plan_for() == (flawed == 0 ? "c" : "a"));
  CHECK(plan_for({.exponent = p, .beside_another = true}) != card->script[flawed].name);
}

TEST_CASE_METHOD(Bench, "nothing is remembered of a card on which no plan works") {
  card->script = {{.name = "a", .flaw = Flaw::wrong_product}, {.name = "b", .flaw = Flaw::does_not_open}};
  CHECK(tune() == Names{"a", "b"});
  CHECK(is_due());
  CHECK(plan_for() == "a");
}

TEST_CASE_METHOD(Bench, "a challenger has to win by more than the noise") {
  const auto [seconds, jitter, winner] =
      GENERATE(table<double, double, std::string>({{0.00995, 0, "a"}, {0.0097, 0, "b"}, {0.0085, 0.14, "a"}}));
  card->script = {{"a"}, {.name = "b", .squaring = seconds, .jitter = jitter}};
  const tuning::Timings timed = tuner()->tune({p}, {600});
  REQUIRE(std::ranges::find(timed, "b", &Timing::plan)->seconds < timed.front().seconds);
  CHECK(plan_for() == winner);
}

TEST_CASE_METHOD(Bench, "the default does not lose because the card was busy when it was timed") {
  card->script = {{"a", 0.02}, {"b", 0.011}};
  card->before_opening = [&](const ScriptedPlan&) { card->script[0].squaring = card->opened.empty() ? 0.02 : 0.01; };
  tune();
  CHECK(plan_for() == "a");
  CHECK(!tuner()->choice({p}).room_for_another());
}

TEST_CASE_METHOD(Bench, "the short search keeps to its minute, and the long one gets further") {
  const double compiling = GENERATE(3, 6, 20);
  for (int i = 0; i < 20; ++i) card->script.push_back({std::to_string(i), i < 19 ? 0.01 : 0.005, 0, compiling});
  CHECK(tune().size() >= 3);
  CHECK(card->now - compiling < 60);
  CHECK(plan_for() == "0");
  tuner()->tune({p}, {600});
  CHECK(plan_for() == "19");
}

TEST_CASE_METHOD(Bench, "later jobs go on with the search until the likely plans are timed") {
  for (int i = 0; i < 8; ++i)
    card->script.push_back({fmt::format("{},arithmetic=integer", i), i < 7 ? 0.01 : 0.008, 0, 60});
  tune();
  CHECK(plan_for() == "0,arithmetic=integer");
  int searches = 0;
  for (; !is_due() && (date += hour, is_due()); ++searches) {
    const double began = card->now;
    tune();
    CHECK(card->now - began < 180);
  }
  CHECK(searches == 4);
  CHECK(plan_for() == "7,arithmetic=integer");
  date += 1000 * day;
  CHECK(!is_due());
}

TEST_CASE_METHOD(Bench, "a plan that went wrong in a trial is tried again, at growing intervals") {
  card->script = {{"a"}, {"b", 0.008}};
  card->script[1].flaw = GENERATE(Flaw::does_not_open, Flaw::wrong_now_and_then);
  tune();
  for (const std::time_t wait : {day, 4 * day}) {
    CHECK(plan_for() == "a");
    date += wait - 1;
    CHECK(!is_due());
    date += 1;
    CHECK(is_due());
    if (wait > day) card->script[1].flaw = Flaw::none;
    CHECK(tune().front() == "b");
  }
  CHECK(plan_for() == "b");
}

TEST_CASE_METHOD(Bench, "a plan that hung, like one that killed the process, is left out when the search goes on") {
  card->script = {{"a"}, {"b"}, {"c", 0.008}};
  const fs::path at_the_crash = dir / "at the crash";
  const bool hangs = GENERATE(false, true);
  card->before_opening = [&](const ScriptedPlan& plan) {
    if (plan.name != "b" || exists(at_the_crash)) return;
    card->now += 600;
    if (hangs) stop.request_stop();
    fs::copy(timings, at_the_crash);
    stop.request_stop();
  };
  CHECK_THROWS_AS(tune(), Stopped);
  stop = {};
  timings = at_the_crash;
  date += 2 * day;
  CHECK(tune() == Names{"c", "2 c", "a"});
}

TEST_CASE_METHOD(Bench,
                 "a default that is wrong or far too slow gives way to the fallbacks, however long they compile") {
  card->script = {{"a"},
                  {.name = "cautious", .squaring = 0.3, .compiling = 200, .likely = false},
                  {integer, 0.02, 0, 200},
                  {.name = "last", .compiling = 200, .likely = false}};
  card->fallbacks = {"a", "cautious", integer, "last"};
  if (GENERATE(true, false)) {
    card->script[0].squaring = 0.4;
  } else {
    card->script[0].flaw = Flaw::wrong_now_and_then;
  }
  tune();
  CHECK(plan_for() == integer);
  CHECK(std::ranges::count(opened_for(p), "cautious") == 1);
  CHECK(std::ranges::count(opened_for(p), "last") == 0);
}

TEST_CASE_METHOD(Bench, "a plan that fails its self-test twice gives way for a day, and one failure is forgiven") {
  card->script = {{.name = "a", .flaw = Flaw::wrong_product}, {"b"}};
  const auto device = tuner();
  const auto tested_plan = [&](const EngineRequest& request = {p}) {
    return EngineSupervisor(*device, request, {}, [](NoticeLevel, const std::string&) {}).method().plan;
  };
  SECTION("a passing error") {
    card->before_opening = [&](const ScriptedPlan&) {
      if (!card->opened.empty()) card->script[0].flaw = Flaw::none;
    };
    CHECK(tested_plan() == "a");
  }
  SECTION("a lasting one") {
    CHECK(tested_plan() == "b");
    CHECK(tested_plan() == "b");
    CHECK(opened_for(p) == Names{"a", "a", "b", "b"});
    CHECK_THROWS_WITH(tested_plan({.exponent = p, .plan = "a"}), contains("self-test failed"));
    card->script[0].flaw = Flaw::none;
    date += day;
    CHECK(tested_plan() == "a");
  }
  SECTION("a card on which every plan is wrong starts afresh") {
    card->script[1].flaw = Flaw::wrong_product;
    CHECK_THROWS_AS(tested_plan(), UnfitDevice);
    card->script[0].flaw = Flaw::none;
    CHECK(tested_plan() == "a");
  }
  SECTION("a test that only one kind of work makes") {
    card->script[0].flaw = Flaw::none;
    EngineSupervisor supervisor(*device, {p}, {}, [](NoticeLevel, const std::string&) {});
    supervisor.with_engine([](Engine& engine) {
      if (engine.method().plan == "a") throw SelfTestFailure("the Lucas-Lehmer step is wrong");
    });
    CHECK(supervisor.method().plan == "b");
  }
}

TEST_CASE_METHOD(Bench, "timings that were stored under a card's number follow it to its address") {
  card->script = {{"a"}, {"b", 0.008}};
  tune();
  card->about.chip = std::exchange(card->about.name, "board (scripted)");
  card->about.pci = "0000:03:00.0";
  CHECK(plan_for() == "a");
  card->about.other_ids = {"0"};
  CHECK(plan_for() == "b");
}

TEST_CASE_METHOD(Bench, "timing decides the arithmetic") {
  card->script = {{"a"}, {integer, 0.005, 0, 40}, {"c", 0.009}, {"d,arithmetic=integer", 0.004, 0, 40}};
  SECTION("where FP64 is far slower than the memory, integers are tried at once") {
    card->copying = 0.001;
    CHECK(tune() == Names{"a", integer, std::string("2 ") + integer, "a"});
    CHECK(card->now < 60);
    CHECK(plan_for() == integer);
    CHECK(plan_for({p, Arithmetic::fp64}) == "a");
  }
  SECTION("where it is near, they are left to the long search") {
    CHECK(tune() == Names{"a", "2 a", "c", "2 c", "a"});
    tuner()->tune({p}, {600});
    CHECK(plan_for() == "d,arithmetic=integer");
  }
  SECTION("FP64 is tried where integers are the default") {
    card->script = {{integer, 0.010, 0, 50}, {"a", 0.007}, {"d,arithmetic=integer", 0.010, 0, 50}};
    CHECK(tune() == Names{integer, "a", "2 a", integer});
    CHECK(plan_for() == "a");
    CHECK(plan_for({p, Arithmetic::integer}) == integer);
  }
}

TEST_CASE_METHOD(Bench, "a winner serves only the requests that it suits") {
  card->script = {{"a"},
                  {"b", 0.009},
                  {.name = "coarse", .squaring = 0.008, .largest_exponent = p},
                  {.name = "long", .squaring = 0.012, .length = 2000}};
  tune();
  CHECK(plan_for() == "coarse");
  CHECK(plan_for({10'009}) == "b");
  CHECK(plan_for({.exponent = p, .too_short = {{"fp64", 1000}}}) == "long");
  CHECK(plan_for({.exponent = p, .plan = "a"}) == "a");

  card->script[2].flaw = Flaw::does_not_open;
  std::string told;
  CHECK(plan_for({.exponent = p, .on_fallback = [&](const std::string& why) { told = why; }}) == "a");
  CHECK_THAT(told, contains("does not compile"));
}

TEST_CASE_METHOD(Bench, "timings follow the card, and lapse with its driver or the kernels") {
  card->script = {{"a"}, {"b", 0.008}};
  card->about.pci = "0000:01:00.0";
  tune();
  card->about.number = "3";
  CHECK(plan_for() == "b");
  for (std::string* part : {&card->about.pci, &card->about.name, &card->about.driver, &kernels}) {
    const std::string before = std::exchange(*part, "other");
    CHECK(is_due());
    CHECK(plan_for() == "a");
    *part = before;
  }
}

TEST_CASE_METHOD(Bench, "no search starts by itself where it would not pay, or could not be trusted") {
  card->script = {{"a"}};
  CHECK(is_due());
  CHECK(!tuner()->is_due({p}, 100));
  CHECK(!tuner()->is_due({9973}, 1e12));
  CHECK(!is_due({.exponent = p, .plan = "a"}));
  CHECK(!is_due({.exponent = p, .beside_another = true}));
  card->about.kind = DeviceInfo::Kind::cpu;
  CHECK(!is_due());
}

TEST_CASE_METHOD(Bench, "a stopped search is made again, but one that a plan could have crashed is not") {
  card->script = {{"a"}, {"b", 0.008}, {"c", 0.007}, {"d"}};
  bool due_after_a_crash = true;
  card->before_opening = [&](const ScriptedPlan& plan) {
    if (plan.name != "c") return;
    due_after_a_crash = is_due();
    stop.request_stop();
    CHECK(is_due());  // The process may end before the trial does.
  };
  CHECK_THROWS_AS(tune(), Stopped);
  CHECK(card->opened.back().second == "c");
  CHECK(is_due());
  CHECK(!due_after_a_crash);
}

TEST_CASE_METHOD(Bench, "a damaged, newer or unwritable file costs only another search") {
  card->script = {{"a"}, {"b", 0.008}};
  tune();
  const fs::path file = *fs::directory_iterator(timings);
  const std::string fault = GENERATE("damaged", "newer", "malformed", "unwritable");
  CAPTURE(fault);
  if (fault == "damaged") replace_file(file, read_file(file).replace(17, 1, "b"));
  if (fault == "newer") write_sealed(file, {"timings", 3}, {"b 1 right 0.008 0\n"});
  if (fault == "malformed") write_sealed(file, {"timings", 1}, {"b 1 quick 0.008 0\n"});
  if (fault == "unwritable") {
    timings = file / "timings";
    const auto one_run = tuner();
    one_run->tune({p}, {600});
    CHECK(one_run->open({p})->method().plan == "b");
    timings = dir / "elsewhere";
  }
  CHECK(is_due());
  CHECK(plan_for() == "a");
  tune();
  CHECK(plan_for() == "b");
}

TEST_CASE("the sample of each version of a file of timings is read") {
  const std::string sample = GENERATE("timings-1", "timings-2");
  const tuning::Timings timings = tuning::TimingFiles(GIMPSD_SOURCE_DIR "/tests/samples").load(sample);
  REQUIRE(timings.size() == 4);
  CHECK(timings[0].plan == "2048x2048,carry=32,roots=computed,exchange=whole,launch=chain,code=vendor");
  CHECK(timings[1].jobs == 2);
  CHECK(timings[1].seconds == 0.00012);
  CHECK(timings[1].noise == 0.002);
  CHECK(timings[2].verdict == Timing::Verdict::wrong);
  CHECK(timings[3].verdict == (sample == "timings-1" ? Timing::Verdict::failed : Timing::Verdict::crashed));
  CHECK(timings[1].copies == (sample == "timings-1" ? 0 : 2.5));
  CHECK(timings[1].date == (sample == "timings-1" ? 0 : 1'800'000'000));
}

TEST_CASE_METHOD(Bench, "there is room for a second job only if two gain clearly") {
  const auto [in_a_pair, room] = GENERATE(table<double, bool>({{0.009, true}, {0.0098, false}, {0.011, false}}));
  card->script = chain_and_pass(in_a_pair);
  CHECK(!tuner()->choice({p}).room_for_another());
  tune();
  CHECK(tuner()->choice({p}).room_for_another() == room);
  CHECK(plan_for() == "chain");
  CHECK(plan_for({.exponent = p, .beside_another = true}) == "pass");
}

TEST_CASE_METHOD(Bench, "a second job does not get its default plan if that was wrong") {
  card->script = chain_and_pass();
  card->script[1].flaw = Flaw::wrong_now_and_then;
  tune();
  CHECK(plan_for({.exponent = p, .beside_another = true}) == "chain");
  CHECK(!tuner()->choice({p}).room_for_another());
}

TEST_CASE_METHOD(Bench, "the service tunes at its first job, and then runs two, both on the plan for two") {
  card->script = chain_and_pass();
  // Until the first has changed its plan, the jobs take real time, so that they meet.
  std::atomic<int> openings = 0;
  std::atomic<bool> slow = false;
  constexpr int self_test_and_search = 1 + 5;
  card->before_opening = [&](const ScriptedPlan&) {
    ++openings;
    slow = openings > self_test_and_search && openings < self_test_and_search + 3;
  };
  card->before_squaring = [&](uint32_t, const ScriptedPlan&) { std::this_thread::sleep_for(slow ? 100ms : 0ms); };

  config::Settings settings;
  settings.status_listen.clear();
  settings.proof.power = 0;
  replace_file(dir / "worktodo.txt", "PRP=10007\nPRP=10009\n");
  REQUIRE(service::run({dir.path(), settings, {tuner()}, true}) == service::Ending::done);

  CHECK(opened_for(p) == Names{"chain", "pass", "pass", "pass", "chain", /* the job: */ "chain", "pass"});
  CHECK(opened_for(10'009) == Names{"pass"});
  const auto results = store::Database(dir / "gimpsd.db").recent_results(9);
  CHECK(std::ranges::count_if(results, is_right, &store::ResultRecord::result) == 2);
}

TEST_CASE_METHOD(Bench, "a job that is left alone goes back to the plan for one, and tunes if it could not before") {
  card->script = chain_and_pass();
  Names stages;
  const job::Observer observer{.progress = [&](const job::Progress& progress) {
    if (stages.empty() || stages.back() != progress.stage_name()) stages.push_back(progress.stage_name());
  }};
  const job::Outcome outcome =
      tuning::PlanSwitcher(0).run(1, primenet::parse_assignment("PRP=10007"), *tuner(),
                                  {.folders = {dir.path()}, .proof_power = 0, .beside_another = true}, observer, {});
  CHECK(is_right(std::get<job::Finished>(outcome).result));
  CHECK(stages == Names{"PRP", "tuning", "PRP"});
  CHECK(opened_for(p).front() == "pass");
  CHECK(opened_for(p).back() == "chain");
}
