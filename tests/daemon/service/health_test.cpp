// Devices that fail, hang, crash, slow down or run hot, played on a virtual clock.
#include "tests/daemon/service/scenario.h"

using namespace scenario;

TEST_CASE("a job that keeps failing does not spin, and moves to a device that works") {
  VirtualFarm farm(2);
  farm.go_offline();
  farm.setup.until_idle = true;
  const Failure kind = GENERATE(Failure::bad_device, Failure::no_plan, Failure::disk, Failure::host);
  farm.devices[0].fails = kind;
  farm.write_worktodo("[Worker #1]\n" + test_of(first) + test_of(second) + test_of(third));

  SECTION("the other device works") {
    farm.boot();
    farm.time.pass(days(2));
    CHECK(farm.finished.size() == 3);
    CHECK(farm.starts.size() < 60);
    CHECK(farm.ending() == Ending::done);
  }
  SECTION("none does") {
    farm.devices[1].fails = kind;
    farm.boot();
    farm.time.pass(days(2));
    CHECK(farm.starts.size() < 20);
    CHECK(farm.ending() == Ending::failed);
    CHECK(farm.folder.lines->lines().size() == 4);
  }
}

TEST_CASE("a device that was quarantined gets no new work, and returns once it works") {
  VirtualFarm farm(1);
  farm.primenet.tests_on_offer = 1000;
  farm.devices[0].fails = Failure::bad_device;
  farm.boot();
  farm.time.pass(days(2));
  CHECK(farm.primenet.leases.size() <= 3);
  CHECK(farm.starts.size() < 60);
  farm.devices[0].fails.reset();
  farm.time.pass(days(2));
  CHECK(farm.primenet.results.size() == 4);
}

TEST_CASE("a device that hangs is quarantined across a restart, its job moves, and it returns once it works") {
  VirtualFarm farm(2);
  farm.primenet.tests_on_offer = 1000;
  farm.boot();
  farm.time.pass(2h);
  const uint32_t stuck = farm.running(0);
  farm.devices[0].hangs = true;
  farm.time.pass(15min);
  CHECK(shown(farm, 0).state == DeviceState::quarantined);
  CHECK(shown(farm, 1).state == DeviceState::working);
  CHECK_FALSE(farm.service().report().healthy());

  const size_t before = farm.starts.size();
  farm.time.pass(days(7));
  CHECK(farm.finished.contains(stuck));
  CHECK(std::count_if(farm.starts.begin() + static_cast<long>(before), farm.starts.end(),
                      [](const auto& start) { return start.device == 0; }) < 12);
  CHECK(farm.passed_on(AlertKind::sick_device) == 1);

  farm.devices[0].hangs = false;
  farm.time.pass(26h);
  CHECK(farm.service().report().alerts.empty());
  CHECK(shown(farm, 0).queue_seconds > Seconds(days(2)).count());
}

TEST_CASE("time in the compiler does not count towards hang_seconds, until it has lasted an hour") {
  OfflineFarm farm(1);
  farm.devices[0].hangs = farm.devices[0].compiles = true;
  farm.boot();
  farm.time.pass(55min);
  CHECK(farm.alerts(AlertKind::sick_device).empty());
  farm.time.pass(10min);
  CHECK(farm.alerts(AlertKind::sick_device).size() == 1);
}

TEST_CASE("a heat limit raises an alert for as long as its device gives no temperature") {
  OfflineFarm farm(2);
  farm.setup.devices[0].settings.max_celsius = 80;
  farm.boot();
  farm.time.pass(2min);
  REQUIRE(farm.alerts(AlertKind::hot_device).size() == 1);
  CHECK_THAT(farm.alerts(AlertKind::hot_device).front().message, contains("device 0") && contains("no temperature"));
  farm.devices[0].celsius = 60;
  farm.time.pass(2min);
  CHECK(farm.alerts(AlertKind::hot_device).empty());
}

TEST_CASE("a stop saves the jobs and ends within ten seconds, even if a device has hung in mid-test") {
  OfflineFarm farm(2);
  farm.tick = 1s;
  farm.boot();
  farm.time.pass(5min);
  farm.devices[0].hangs = GENERATE(false, true);
  farm.service().stop();
  farm.time.pass(10s);
  CHECK(farm.ending() == (farm.devices[0].hangs ? Ending::failed : Ending::done));
  CHECK(farm.running(1) == 0);
  CHECK(farm.folder.files.jobs.at("prp-140000053").fraction > 0);
}

TEST_CASE("crashes are pinned on one device, which is tried again in time, with a new driver or on request") {
  OfflineFarm farm(3);
  // The service dies when device 1 starts, and the marks of all that are starting are found.
  for (unsigned crashes = 0; crashes < 10; ++crashes) {
    farm.boot();
    for (int tenth = 0; tenth < 600 && farm.running(1) == 0; ++tenth) farm.time.pass(100ms);
    if (farm.running(1) == 0) break;
    for (const auto& [slot, job] : farm.jobs)
      farm.setup.devices[slot.device].crashed = farm.time.now() - job.started < 1s;
    farm.crash();
  }
  farm.time.pass(30min);
  CHECK(farm.running(0) != 0);
  CHECK(farm.running(1) == 0);
  CHECK(farm.running(2) != 0);
  CHECK_THAT(farm.alerts(AlertKind::sick_device).at(0).message, contains("device 1") && contains("3 starts"));

  const std::string cause = GENERATE("time", "driver", "request");
  if (cause == "driver") {
    farm.setup.devices[1].info.driver = "new";
    restart(farm);
  }
  if (cause == "time") farm.time.pass(31min);
  if (cause == "request") farm.ask({Verb::resume, {"1"}});
  CHECK(farm.running(1) != 0);
}

TEST_CASE("a device that always crashes the service is tried ever more rarely") {
  OfflineFarm farm(1);
  std::vector<long> hours;
  for (int crashes = 0; crashes < 10; ++crashes) {
    const auto booted = farm.time.now();
    farm.boot();
    while (farm.running(0) == 0 && farm.time.now() < booted + days(2)) farm.time.pass(900ms);
    hours.push_back(std::lround((farm.time.now() - booted) / 1h));
    farm.crash();
    farm.setup.devices[0].crashed = true;
  }
  CHECK(hours == std::vector<long>{0, 0, 0, 1, 2, 4, 8, 16, 24, 24});
}

TEST_CASE("lines that a device cannot run do not stop it from fetching others") {
  VirtualFarm farm(1);
  farm.devices[0].fails = Failure::no_plan;
  farm.write_worktodo(test_of(150'000'001) + test_of(150'000'029) + test_of(150'000'047));
  farm.primenet.tests_on_offer = 1;
  farm.primenet.overrule = [&](const primenet::Request& request) -> std::optional<primenet::Reply> {
    if (std::holds_alternative<primenet::GetWork>(request)) farm.devices[0].fails.reset();
    return std::nullopt;
  };
  farm.boot();
  farm.time.pass(10min);
  CHECK(farm.starts.size() == 4);
  CHECK(farm.running(0) == first);
}

TEST_CASE("a device that is quarantined and has no job returns by a self-test") {
  VirtualFarm farm(1);
  farm.devices[0].fails = Failure::bad_device;
  farm.write_worktodo(test_of(third));
  farm.boot();
  farm.time.pass(days(1));
  farm.primenet.tests_on_offer = 1;
  farm.write_worktodo("");
  farm.self_tests.clear();
  farm.time.pass(days(1));
  CHECK(farm.worktodo().empty());
  CHECK(shown(farm, 0).state == DeviceState::quarantined);
  CHECK(farm.self_tests.size() <= 24);

  farm.devices[0].fails.reset();
  farm.time.pass(2h);
  CHECK(farm.running(0) == first);
  CHECK(farm.alerts(AlertKind::sick_device).empty());
}

TEST_CASE("a card that cannot start any plan is quarantined at once, and no assignment is given back for that") {
  VirtualFarm farm(1);
  farm.primenet.tests_on_offer = 100;
  farm.devices[0].fails = Failure::no_plan;
  farm.devices[0].unfit = true;
  farm.boot();
  farm.time.pass(30s);
  CHECK(shown(farm, 0).state == DeviceState::quarantined);
  CHECK(farm.alerts(AlertKind::sick_device).size() == 1);
  farm.time.pass(days(2));
  CHECK(farm.primenet.leases.size() == 1);
  CHECK(farm.primenet.count(State::held) == 1);
  CHECK(farm.self_tests.back().assignment.exponent == first);

  farm.devices[0] = {};
  farm.time.pass(3h);
  CHECK(farm.running(0) == first);
}

TEST_CASE("a fault of the host has an alert, and is not held against the card") {
  OfflineFarm farm(1);
  farm.devices[0].fails = GENERATE(Failure::host, Failure::disk);
  farm.boot();
  farm.time.pass(days(1));
  CHECK(farm.passed_on(AlertKind::sick_device) == 0);
  CHECK(shown(farm, 0).errors == 0);
  CHECK(shown(farm, 0).state != DeviceState::quarantined);
  CHECK(std::ranges::any_of(farm.webhook,
                            [](const auto& alert) { return alert.message.find("host") != std::string::npos; }));
  farm.devices[0].fails.reset();
  farm.time.pass(days(2));
  CHECK(farm.finished.size() == 3);
}

TEST_CASE("a speed that halves raises one alert, which ends when the speed is back") {
  OfflineFarm farm(2);
  farm.boot();
  farm.time.pass(1h);
  farm.set_speed(1, 13h);
  farm.crash();
  farm.devices[0].per_test = 20h;
  farm.setup.devices[0].info.driver = "updated";
  farm.boot();
  farm.time.pass(2h);
  REQUIRE(farm.alerts(AlertKind::slow_device).size() == 1);
  CHECK_THAT(farm.alerts(AlertKind::slow_device)[0].message, contains("device 0") && contains("50%"));

  farm.set_speed(0, 10h);
  farm.time.pass(1h);
  CHECK(farm.alerts(AlertKind::slow_device).empty());
  CHECK(farm.passed_on(AlertKind::slow_device) == 1);
}

TEST_CASE("failed checks go into the card's history, and many in a day raise an alert") {
  OfflineFarm farm(1);
  farm.devices[0].errors = 9;  // from before
  farm.boot();
  for (int i = 0; i < 5; ++i) {
    farm.time.pass(10min);
    CHECK(farm.alerts(AlertKind::sick_device).empty());
    ++farm.devices[0].errors;
  }
  farm.time.pass(10min);
  restart(farm);
  CHECK(shown(farm, 0).errors == 5);
  CHECK(farm.alerts(AlertKind::sick_device).size() == 1);
}

TEST_CASE("a hot device is throttled and returns by itself") {
  OfflineFarm farm(2);
  farm.tick = 2s;
  farm.setup.devices[0].settings.max_celsius = 80;
  farm.devices[1].celsius = 99;
  farm.boot();
  // Its temperature follows the load with a lag of a minute.
  double celsius = 40;
  const auto run_with_full_load_at = [&](double hottest) {
    for (int i = 0; i < 900; ++i) {
      farm.devices[0].celsius = celsius += (30 + (hottest - 30) * farm.devices[0].share - celsius) / 30;
      farm.time.pass(2s);
    }
  };
  run_with_full_load_at(95);
  CHECK(celsius > 70);
  CHECK(celsius < 82);
  CHECK(farm.devices[1].share == 1);
  run_with_full_load_at(250);
  CHECK(shown(farm, 0).state == DeviceState::throttled);
  CHECK(farm.passed_on(AlertKind::hot_device) == 1);
  run_with_full_load_at(70);
  CHECK(farm.devices[0].share == 1);
  CHECK(farm.service().report().alerts.empty());
}
