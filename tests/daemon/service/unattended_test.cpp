// What the service does with nobody watching, and at an operator's word, played on a virtual clock.
#include <algorithm>
#include <cmath>

#include "daemon/service/chronicle.h"
#include "daemon/service/timetable.h"
#include "tests/support/catch.h"
#include "tests/support/virtual_farm.h"

using namespace gimpsd;
using namespace std::chrono_literals;
using alerts::Kind;
using control::Verb;
using service::Seconds;
using status::DeviceState;
using std::chrono::days;
using State = VirtualPrimeNet::Lease::State;

namespace {

constexpr uint32_t first = 140'000'041;
constexpr uint32_t second = 140'000'053;
constexpr uint32_t third = 140'000'059;
const std::string three_tests = "PRP=140000041\nPRP=140000053\nPRP=140000059\n";

struct OfflineFarm : VirtualFarm {
  explicit OfflineFarm(size_t count, const std::string& lines = three_tests) : VirtualFarm(count) {
    go_offline();
    write_worktodo(lines);
  }
};

status::Device shown(VirtualFarm& farm, size_t device) { return farm.service().report().devices.at(device); }

void restart(VirtualFarm& farm) {
  farm.crash();
  farm.boot();
  farm.time.pass(1min);
}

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

TEST_CASE("a device that hangs is set aside across a restart, its job moves, and it returns once it works") {
  VirtualFarm farm(2);
  farm.primenet.tests_on_offer = 1000;
  farm.boot();
  farm.time.pass(2h);
  const uint32_t stuck = farm.running(0);
  farm.devices[0].hangs = true;
  farm.time.pass(15min);
  CHECK(shown(farm, 0).state == DeviceState::set_aside);
  CHECK(shown(farm, 1).state == DeviceState::working);
  CHECK_FALSE(farm.service().report().healthy());

  const size_t before = farm.starts.size();
  farm.time.pass(days(7));
  CHECK(farm.finished.contains(stuck));
  CHECK(std::count_if(farm.starts.begin() + static_cast<long>(before), farm.starts.end(),
                      [](const auto& start) { return start.device == 0; }) < 12);
  CHECK(farm.passed_on(Kind::sick_device) == 1);

  farm.devices[0].hangs = false;
  farm.time.pass(26h);
  CHECK(farm.service().report().alerts.empty());
  CHECK(shown(farm, 0).queue_seconds > Seconds(days(2)).count());
}

TEST_CASE("crashes are pinned on one device, which is left out until it has a new driver or the operator's word") {
  OfflineFarm farm(3);
  // The service dies when device 1 starts, and the marks of all that are starting are found.
  for (unsigned crashes = 0; crashes < 10; ++crashes) {
    farm.boot();
    for (int tenth = 0; tenth < 600 && farm.running(1) == 0; ++tenth) farm.time.pass(100ms);
    if (farm.running(1) == 0) break;
    for (const auto& [seat, job] : farm.jobs)
      farm.setup.devices[seat.device].crashed = farm.time.now() - job.started < 1s;
    farm.crash();
  }
  farm.time.pass(1h);
  CHECK((farm.running(0) != 0 && farm.running(1) == 0 && farm.running(2) != 0));
  CHECK_THAT(farm.alerts(Kind::sick_device).at(0).message, contains("device 1") && contains("3 starts"));

  if (GENERATE(true, false)) {
    farm.setup.devices[1].info.driver = "new";
    restart(farm);
  } else {
    farm.ask({Verb::resume, {"1"}});
  }
  CHECK(farm.running(1) != 0);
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
  REQUIRE(farm.alerts(Kind::slow_device).size() == 1);
  CHECK_THAT(farm.alerts(Kind::slow_device)[0].message, contains("device 0") && contains("50%"));

  farm.set_speed(0, 10h);
  farm.time.pass(1h);
  CHECK(farm.alerts(Kind::slow_device).empty());
  CHECK(farm.passed_on(Kind::slow_device) == 1);
}

TEST_CASE("failed checks go into the card's history, and many in a day raise an alert") {
  OfflineFarm farm(1);
  farm.devices[0].errors = 9;  // from before
  farm.boot();
  for (int i = 0; i < 5; ++i) {
    farm.time.pass(10min);
    CHECK(farm.alerts(Kind::sick_device).empty());
    ++farm.devices[0].errors;
  }
  farm.time.pass(10min);
  restart(farm);
  CHECK(shown(farm, 0).errors == 5);
  CHECK(farm.alerts(Kind::sick_device).size() == 1);
}

TEST_CASE("a hot device eases off and returns by itself") {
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
  CHECK((celsius > 70 && celsius < 82));
  CHECK(farm.devices[1].share == 1);
  run_with_full_load_at(250);
  CHECK(shown(farm, 0).state == DeviceState::cooling);
  CHECK(farm.passed_on(Kind::hot_device) == 1);
  run_with_full_load_at(70);
  CHECK(farm.devices[0].share == 1);
  CHECK(farm.service().report().alerts.empty());
}

TEST_CASE("a result keeps its device and the energy of all its runs") {
  OfflineFarm farm(1);
  farm.devices[0].celsius = 60;
  farm.boot();
  farm.time.pass(5h);
  restart(farm);
  CHECK(shown(farm, 0).power_watts == VirtualFarm::watts);
  CHECK(std::abs(shown(farm, 0).jobs.at(0).energy_joules.value() / (VirtualFarm::watts * 5 * 3600) - 1) < 0.04);
  farm.time.pass(6h);
  restart(farm);
  const status::Result result = farm.service().report().results.at(0);
  CHECK((result.exponent == first && result.device == "0" && result.delivery == status::Delivery::offline));
  CHECK(std::abs(result.energy_joules.value() / (VirtualFarm::watts * 10 * 3600) - 1) < 0.02);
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
  CHECK(farm.passed_on(Kind::stall) == 0);
  farm.time.pass(12h);
  CHECK(farm.passed_on(Kind::stall) == 1);  // since the work has run out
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
  CHECK(farm.passed_on(Kind::slow_device) == 0);
}

TEST_CASE("every device has one job before any has two, and a reload can take the second away") {
  OfflineFarm farm(2);
  farm.devices[0].room_for_another = farm.devices[1].room_for_another = true;
  farm.boot();
  farm.time.pass(1min);
  CHECK((farm.running(0) == first && farm.running(1) == second && farm.jobs.size() == 3));
  config::Settings settings = farm.setup.settings;
  settings.every_device.jobs = 1;
  farm.service().reload([&] { return settings; });
  farm.time.pass(1min);
  CHECK((farm.running(0) == first && farm.running(1) == second && farm.jobs.size() == 2));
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
  CHECK((queue[0].eta_seconds && !queue[1].eta_seconds && !queue[2].eta_seconds));
  CHECK_FALSE(shown(farm, 0).queue_seconds);
}

TEST_CASE("the range of bit levels goes into the requests for work") {
  VirtualFarm farm(1);
  farm.setup.devices[0].settings.max_bits = 77;
  farm.boot();
  farm.time.pass(1min);
  const auto request = farm.primenet.requests<primenet::GetWork>().at(0);
  CHECK((!request.min_bits && request.max_bits == 77U));
}

TEST_CASE("a queue of two at once is filled by the work done, and to both places") {
  VirtualFarm farm(1);
  farm.primenet.tests_on_offer = 100;
  farm.devices[0].room_for_another = true;
  const auto [wanted_days, held] = GENERATE(table<double, size_t>({{0, 2}, {4, 11}}));  // 8.93 hours each
  farm.setup.devices[0].settings.days_of_work = wanted_days;
  farm.boot();
  farm.time.pass(1h);
  CHECK(farm.primenet.count(State::held) == held);
  CHECK(farm.jobs.size() == 2);
}

TEST_CASE("pause and finish hold for one device or all, survive a restart, and end with resume") {
  VirtualFarm farm(2);
  farm.primenet.tests_on_offer = 1000;
  farm.boot();
  farm.time.pass(1h);
  CHECK_THROWS_AS(farm.ask({Verb::pause, {"0", "7"}}), std::invalid_argument);
  CHECK(farm.ask({Verb::pause, {"1"}}).outcome == control::Reply::Outcome::done);
  farm.ask({Verb::finish});
  restart(farm);
  CHECK((farm.running(0) != 0 && farm.running(1) == 0));
  farm.time.pass(days(5));
  CHECK(farm.primenet.leases.size() == 16);
  CHECK(farm.primenet.count(State::held) == 8);
  CHECK(farm.webhook.empty());
  farm.ask({Verb::resume});
  farm.time.pass(1min);
  CHECK((farm.running(0) != 0 && farm.running(1) != 0));
}

TEST_CASE("add takes one good line, once, and says when it cannot be saved") {
  OfflineFarm farm(2, "");
  farm.boot();
  for (const char* bad : {"PRP=140000042", "PRP=140000041\n[Worker #9]", "ECM2=1,2,1277,-1"}) {
    CHECK_THROWS_AS(farm.ask({Verb::add, {}, bad}), std::invalid_argument);
  }
  CHECK_THAT(farm.ask({Verb::add, {"1"}, "PRP=140000041"}).text, contains("Added"));
  CHECK_THAT(farm.ask({Verb::add, {"1"}, "PRP=140000041"}).text, contains("already"));
  CHECK((farm.running(0) == 0 && farm.running(1) == first));
  farm.fill_disk(true);
  const control::Reply reply = farm.ask({Verb::add, {}, "PRP=140000053"});
  CHECK(reply.outcome == control::Reply::Outcome::failed);
  CHECK_THAT(reply.text, contains("No space left"));
}

TEST_CASE("unreserve gives back what is named, or all that is not begun") {
  VirtualFarm farm(1);
  farm.primenet.tests_on_offer = 3;
  farm.boot();
  farm.time.pass(1h);
  CHECK_THROWS_AS(farm.ask({Verb::unreserve, {}, "", {second, 9973}}), std::invalid_argument);
  const bool all = GENERATE(true, false);
  farm.ask({Verb::unreserve, {}, "", all ? std::vector<uint32_t>{} : std::vector{first}});
  farm.time.pass(1min);
  CHECK(farm.running(0) == (all ? first : second));
  CHECK((farm.primenet.lease_of(first).state == State::returned) == !all);
  CHECK((farm.primenet.lease_of(third).state == State::returned) == all);
}

TEST_CASE("a prime and its being held are each passed on once, through a failing channel and restarts") {
  VirtualFarm farm(1);
  farm.setup.settings.primenet.hold_primes = true;
  farm.primes = {first};
  farm.primenet.tests_on_offer = 100;
  farm.webhook_down = true;
  farm.boot();
  farm.time.pass(12h);
  restart(farm);
  farm.webhook_down = false;
  farm.time.pass(2h);
  restart(farm);
  CHECK(farm.webhook.size() == 2);
  CHECK_THAT(farm.alerts(Kind::prime).at(0).advice, contains("NOT a known"));
  CHECK(farm.service().report().primenet.results_held == 1);

  CHECK_THAT(farm.ask({Verb::resend}).text, contains("M140000041"));
  farm.time.pass(1h);
  CHECK(farm.alerts(Kind::held_result).empty());
  CHECK(farm.alerts(Kind::prime).size() == 1);
  CHECK(farm.service().report().results.at(0).delivery == status::Delivery::delivered);
}

TEST_CASE("a known Mersenne prime is news for a day, and is not taken for a discovery") {
  OfflineFarm farm(1, "PRP=136279841\n");
  farm.primes = {136'279'841};
  farm.boot();
  farm.time.pass(12h);
  CHECK((farm.alerts(Kind::known_prime).size() == 1 && farm.alerts(Kind::prime).empty()));
  farm.time.pass(24h);
  CHECK(farm.alerts(Kind::known_prime).empty());
}

TEST_CASE("each trouble has an alert with advice, which is passed on once and ends with the trouble") {
  VirtualFarm farm(1);
  farm.primenet.tests_on_offer = 100;
  using Trouble = std::function<void(VirtualFarm&, bool)>;
  const auto [kind, set] = GENERATE(table<Kind, Trouble>(
      {{Kind::outage, [](VirtualFarm& f, bool on) { f.primenet.down = on; }},
       {Kind::low_disk, [](VirtualFarm& f, bool on) { f.folder.files.free_bytes = on ? 1 << 29 : 1LL << 40; }},
       {Kind::low_disk, [](VirtualFarm& f, bool on) { f.folder.files.free_bytes = on ? 1LL << 33 : 1LL << 40; }},
       {Kind::low_disk, [](VirtualFarm& f, bool on) { f.fill_disk(on); }},
       {Kind::stall, [](VirtualFarm& f, bool on) { f.set_speed(0, on ? Seconds(1e30) : 10h); }},
       {Kind::bad_work,
        [](VirtualFarm& f, bool on) { f.write_worktodo(on ? "PRP=12\n" + f.worktodo() : f.worktodo().substr(7)); }},
       {Kind::bad_settings, [](VirtualFarm& f, bool on) {
          f.service().reload([&] { return on ? config::parse_settings("[", "file") : f.setup.settings; });
        }}}));
  CAPTURE(name(kind));
  farm.boot();
  farm.time.pass(9h);
  CHECK(farm.webhook.empty());
  set(farm, true);
  farm.time.pass(9h);
  const auto standing = farm.alerts(kind);
  REQUIRE_FALSE(standing.empty());
  CHECK_FALSE(standing[0].advice.empty());
  set(farm, false);
  farm.time.pass(12h);
  CHECK(farm.alerts(kind).empty());
  CHECK(farm.passed_on(kind) == standing.size());
}

TEST_CASE("the charts average each step, go on after a restart, and keep only their span") {
  using status::Span;
  store::Database database(":memory:");
  status::Report report{.devices = {{.id = "card", .temperature_celsius = 60}}};
  const auto run = [&](std::time_t from, std::time_t to, std::time_t interval) {
    service::Chronicle chronicle(database.chart_points());
    for (report.time = from; report.time < to; report.time += interval) chronicle.sample(report);
    database.save(chronicle.take_news());
  };
  run(0, 100, service::sample_seconds);
  report.devices[0] = {
      .id = "card", .temperature_celsius = 90, .jobs = {{.us_per_iteration = 300}, {.us_per_iteration = 300}}};
  run(100, 300, service::sample_seconds);
  const status::Point point = service::Chronicle(database.chart_points()).history(Span::day).at(0).points.at(0);
  CHECK(point.temperature_celsius == 80);
  CHECK(std::abs(point.us_per_iteration.value() - 150) < 1e-9);
  CHECK(std::abs(point.busy - 2.0 / 3) < 1e-9);
  CHECK_FALSE(point.power_watts);

  run(300, 40L * 86'400, 300);
  const service::Chronicle chronicle(database.chart_points());
  CHECK(chronicle.history(Span::day).at(0).points.size() == 289);
  CHECK(chronicle.history(Span::month).at(0).points.size() == 360);
}
