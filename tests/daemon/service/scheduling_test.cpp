// Which job runs where and when, and when it will end, played on a virtual clock.
#include "daemon/service/scheduling/timetable.h"
#include "tests/daemon/service/scenario.h"

using namespace scenario;

namespace {

// The largest error of the ETAs that the report gives now, found by running to the end.
Seconds worst_eta(VirtualFarm& farm) {
  std::map<uint32_t, service::Time> promised;
  for (const status::Device& device : farm.service().report().devices) {
    for (const auto& job : device.jobs) promised[job.exponent] = farm.time.now() + Seconds(job.eta_seconds.value());
    for (const auto& job : device.queue) promised[job.exponent] = farm.time.now() + Seconds(job.eta_seconds.value());
  }
  for (int hour = 0; hour < 120 && farm.finished.size() < promised.size(); ++hour) farm.time.pass(1h);
  REQUIRE(promised.size() == farm.finished.size());
  Seconds worst{0};
  for (const auto& [p, end] : promised) worst = std::max(worst, std::chrono::abs(end - farm.finished.at(p)));
  return worst;
}

}  // namespace

TEST_CASE("eight devices and one job make one claim, even if its line is there twice") {
  VirtualFarm farm(8);
  farm.go_offline();
  farm.setup.until_idle = true;
  farm.write_worktodo(test_of(first) + "# mine\nPRP=140000041\n");
  farm.boot();
  farm.time.pass(days(2));
  CHECK(farm.starts.size() == 1);
  CHECK(farm.folder.results.size() == 1);
  CHECK(farm.worktodo() == "# mine\n");
  CHECK(farm.ending() == Ending::done);
  CHECK(farm.primenet.visits.empty());
}

TEST_CASE("a section is its device's own, and a section without a device is anybody's") {
  VirtualFarm farm(2);
  farm.go_offline();
  farm.write_worktodo("[Worker #2]\n" + test_of(first) + test_of(second) + "[Worker #7]\n" + test_of(third));
  farm.boot();
  farm.time.pass(1h);
  CHECK(farm.running(0) == third);
  CHECK(farm.running(1) == first);
  farm.time.pass(10h);
  CHECK(farm.running(0) == 0);
  CHECK(farm.running(1) == second);
}

TEST_CASE("a job whose line is commented out stops, and resumes where it was when the line is back") {
  VirtualFarm farm(1);
  farm.go_offline();
  farm.write_worktodo(test_of(first));
  farm.boot();
  farm.time.pass(6h);
  farm.write_worktodo("# " + test_of(first));
  farm.time.pass(1h);
  CHECK(farm.running(0) == 0);
  farm.write_worktodo(test_of(second) + "[Worker #1]\n" + test_of(first));
  farm.time.pass(5h);
  CHECK(farm.finished.contains(first));
}

TEST_CASE("a test that is listed with an AID and without runs once, under the AID") {
  VirtualFarm farm(2);
  const std::string aid(32, 'E');
  const std::string with_an_aid = "PRP=" + aid + ",1,2,140000041,-1,99," + GENERATE("0", "1") + "\n";
  farm.primenet.leases[aid] = {primenet::parse_assignment(with_an_aid)};
  const std::string without_an_aid = GENERATE(test_of(first), std::string("PRP=140000041\n"));
  const bool aid_comes_later = without_an_aid == test_of(first) && GENERATE(false, true);
  farm.write_worktodo(without_an_aid + (aid_comes_later ? "" : with_an_aid));
  farm.primenet.overrule = [](const primenet::Request& request) {
    // This server knows only results that close their assignments.
    const auto* report = std::get_if<primenet::ReportResult>(&request);
    return report && report->line.find("P-1") != std::string::npos
               ? std::optional(primenet::Reply{primenet::ServerCode::ok})
               : std::nullopt;
  };
  farm.boot();
  farm.time.pass(1h);
  if (aid_comes_later) farm.write_worktodo(without_an_aid + with_an_aid);
  farm.time.pass(days(2));
  const auto is_a_test = [](const std::string& line) { return line.find("PRP-3") != std::string::npos; };
  CHECK(std::ranges::count_if(farm.folder.results, is_a_test) == 1);
  CHECK(farm.primenet.leases.size() == 1);
  CHECK(farm.primenet.lease_of(first).state == State::done);
  CHECK(farm.worktodo().empty());
}

TEST_CASE("a queue of thousands is shown whole, reported on whole, and not added to") {
  VirtualFarm farm(2);
  farm.tick = 10min;
  farm.primenet.tests_on_offer = 10;
  std::string lines;
  mpz_class p = 150'000'000;
  for (int i = 0; i < 1300; ++i) {
    mpz_nextprime(p.get_mpz_t(), p.get_mpz_t());
    const primenet::Assignment line{static_cast<uint32_t>(p.get_ui()), primenet::Prp{}, fmt::format("B{:031X}", i)};
    farm.primenet.leases[line.aid] = {line};
    lines += to_line(line) + "\n";
  }
  farm.write_worktodo(lines);
  for (auto& device : farm.devices) device.per_test = 30min;
  for (auto& device : farm.setup.devices) device.settings.days_of_work = 15;  // more than the first 1,000 last
  farm.boot();
  farm.time.pass(30min);
  CHECK(shown(farm, 0).queue_length + shown(farm, 1).queue_length == 1298);
  std::set<std::string> reported;
  for (const auto& report : farm.primenet.requests<primenet::ReportProgress>()) reported.insert(report.aid);
  CHECK(reported.size() == 1300);
  CHECK(farm.primenet.leases.size() == 1300);
}

TEST_CASE("a timetable turns work into time as a count of minutes does") {
  const std::vector<config::Period> pauses{{22h, 6h}, {5h, 7h + 30min}, {16h, 17h}};
  const auto works = [](int minute) {
    return minute % 1440 >= 450 && minute % 1440 < 1320 && minute % 1440 / 60 != 16;
  };
  const int start = GENERATE(0, 449, 450, 970, 1439);
  for (const int work : {1, 510, 810, 811, 9000}) {
    int end = start;
    for (int done = 0; done < work; ++end) done += works(end);
    CHECK(service::Timetable(pauses).time_for(work * 1min, start * 1min) == (end - start) * 1min);
  }
}

TEST_CASE("a daily pause stops a device, and its ETAs allow for that") {
  OfflineFarm farm(1);
  farm.setup.devices[0].settings.pause_daily = {{4h, 10h}};
  farm.boot();  // at one o'clock
  farm.time.pass(4h);
  CHECK(farm.running(0) == 0);
  CHECK(shown(farm, 0).state == DeviceState::paused);
  farm.time.pass(GENERATE(2h, 6h));
  CHECK(worst_eta(farm) < 5min);
  CHECK(farm.passed_on(AlertKind::stall) == 0);
  farm.time.pass(12h);
  CHECK(farm.passed_on(AlertKind::stall) == 1);  // since the work has run out
}

TEST_CASE("two jobs share a device when that is asked for, or gains, and if they fit") {
  struct Case {
    std::optional<unsigned> jobs;
    bool gains;
    uint64_t memory_gib;
    uint64_t disk_gib;
    size_t expected;
  };
  const Case c = GENERATE(Case{{}, true, 8, 99, 2}, Case{{}, false, 8, 99, 1}, Case{2, false, 8, 99, 2},
                          Case{1, true, 8, 99, 1}, Case{2, true, 2, 99, 1}, Case{2, true, 8, 30, 1});
  OfflineFarm farm(1);
  farm.setup.devices[0].settings.jobs = c.jobs;
  farm.setup.devices[0].info.memory_bytes = c.memory_gib << 30;
  farm.folder.files.free_bytes = c.disk_gib << 30;
  farm.devices[0].room_for_another = c.gains;
  farm.boot();
  farm.time.pass(1h);
  CHECK(farm.jobs.size() == c.expected);
  CHECK(worst_eta(farm) < 5min);
  for (const service::Start& start : farm.starts) CHECK(start.proof_power == 10);
  CHECK(farm.passed_on(AlertKind::slow_device) == 0);
}

TEST_CASE("stage 2 leaves memory for a second job, and no job joins one that has not") {
  OfflineFarm farm(1, "Pfactor=1,2,140000041,-1,76,1\nPfactor=1,2,140000053,-1,76,1\n");
  DeviceInfo& gpu = farm.setup.devices[0].info;
  gpu.kind = DeviceInfo::Kind::gpu;
  gpu.memory_bytes = uint64_t{8} << 30;
  const bool two_from_the_start = GENERATE(true, false);
  farm.setup.devices[0].settings.jobs = two_from_the_start ? 2 : 1;
  farm.boot();
  farm.time.pass(1min);
  config::Settings settings = farm.setup.settings;
  settings.every_device.jobs = 2;
  farm.service().reload([&] { return settings; });
  farm.time.pass(1min);

  CHECK(farm.jobs.size() == (two_from_the_start ? 2 : 1));
  const Method method{.multiplier_bytes = 64 << 20};
  uint64_t bytes = 0;
  for (const auto& [slot, job] : farm.jobs)
    bytes += stage_2_buffers(method, gpu, job.order.memory) * method.multiplier_bytes;
  CHECK(bytes > gpu.memory_bytes / 2);
  CHECK(bytes < gpu.memory_bytes);
}

TEST_CASE("every device has one job before any has two, and a reload can take the second away") {
  OfflineFarm farm(2);
  farm.devices[0].room_for_another = farm.devices[1].room_for_another = true;
  farm.boot();
  farm.time.pass(1min);
  CHECK(farm.running(0) == first);
  CHECK(farm.running(1) == second);
  CHECK(farm.jobs.size() == 3);
  config::Settings settings = farm.setup.settings;
  settings.every_device.jobs = 1;
  farm.service().reload([&] { return settings; });
  farm.time.pass(1min);
  CHECK(farm.running(0) == first);
  CHECK(farm.running(1) == second);
  CHECK(farm.jobs.size() == 2);
}

TEST_CASE("a job that only waits for the host lets the next begin, unless one job is asked for") {
  OfflineFarm farm(1);
  const bool one = GENERATE(true, false);
  if (one) farm.setup.devices[0].settings.jobs = 1;
  farm.setup.devices[0].info.memory_bytes = 2ULL << 30;  // too little for two
  farm.devices[0].room_for_another = true;
  farm.boot();
  farm.set_speed(0, Seconds(1e30));  // so that its reports show no advance
  farm.time.pass(10min);
  CHECK(farm.jobs.size() == 1);
  farm.devices[0].parked = true;
  farm.time.pass(10min);
  CHECK(farm.jobs.size() == (one ? 1 : 2));
}

TEST_CASE("work at a speed that is not yet known has no ETA, and nor has what follows it") {
  OfflineFarm farm(1, "PRP=140000041\nPRP=140000053\nFactor=140000059,76,77\nPRP=140000059\n");
  farm.boot();
  farm.time.pass(1h);
  const auto queue = shown(farm, 0).queue;
  REQUIRE(queue.size() == 3);
  CHECK(queue[0].eta_seconds);
  CHECK(!queue[1].eta_seconds);
  CHECK(!queue[2].eta_seconds);
  CHECK_FALSE(shown(farm, 0).queue_seconds);
}
