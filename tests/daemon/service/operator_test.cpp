// The operator's commands, and the alerts and figures that the operator is shown, played on a virtual clock.
#include "daemon/service/monitoring/chart_recorder.h"
#include "tests/daemon/service/scenario.h"

using namespace scenario;

TEST_CASE("pause and finish hold for one device or all, survive a restart, and end with resume") {
  VirtualFarm farm(2);
  farm.primenet.tests_on_offer = 1000;
  farm.boot();
  farm.time.pass(1h);
  CHECK_THROWS_AS(farm.ask({Verb::pause, {"0", "7"}}), std::invalid_argument);
  CHECK(farm.ask({Verb::pause, {"1"}}).outcome == control::Reply::Outcome::done);
  farm.ask({Verb::finish});
  restart(farm);
  CHECK(farm.running(0) != 0);
  CHECK(farm.running(1) == 0);
  farm.time.pass(days(5));
  CHECK(farm.primenet.leases.size() == 16);
  CHECK(farm.primenet.count(State::held) == 8);
  CHECK(farm.webhook.empty());
  farm.ask({Verb::resume});
  farm.time.pass(1min);
  CHECK(farm.running(0) != 0);
  CHECK(farm.running(1) != 0);
}

TEST_CASE("add takes one good line, once, and says when it cannot be saved") {
  OfflineFarm farm(2, "");
  farm.boot();
  for (const char* bad : {"PRP=140000042", "PRP=140000041\n[Worker #9]", "ECM2=1,2,1277,-1"}) {
    CHECK_THROWS_AS(farm.ask({Verb::add, {}, bad}), std::invalid_argument);
  }
  CHECK_THAT(farm.ask({Verb::add, {"1"}, "PRP=140000041"}).text, contains("Added"));
  CHECK_THAT(farm.ask({Verb::add, {"1"}, "PRP=140000041"}).text, contains("already"));
  CHECK(farm.running(0) == 0);
  CHECK(farm.running(1) == first);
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
  CHECK_THAT(farm.alerts(AlertKind::prime).at(0).advice, contains("NOT a known"));
  CHECK(farm.service().report().primenet.results_held == 1);

  CHECK_THAT(farm.ask({Verb::resend, {}, "", {first}}).text, contains("M140000041"));
  farm.time.pass(1h);
  CHECK(farm.alerts(AlertKind::held_result).empty());
  CHECK(farm.alerts(AlertKind::prime).size() == 1);
  CHECK(farm.service().report().results.at(0).delivery == status::Delivery::delivered);
}

TEST_CASE("a known Mersenne prime is news for a day, and is not taken for a discovery") {
  OfflineFarm farm(1, "PRP=136279841\n");
  farm.primes = {136'279'841};
  farm.boot();
  farm.time.pass(12h);
  CHECK(farm.alerts(AlertKind::known_prime).size() == 1);
  CHECK(farm.alerts(AlertKind::prime).empty());
  farm.time.pass(24h);
  CHECK(farm.alerts(AlertKind::known_prime).empty());
}

TEST_CASE("each trouble has an alert with advice, which is passed on once and ends with the trouble") {
  VirtualFarm farm(1);
  farm.primenet.tests_on_offer = 100;
  using Trouble = std::function<void(VirtualFarm&, bool)>;
  const auto [kind, set] = GENERATE(table<AlertKind, Trouble>(
      {{AlertKind::outage, [](VirtualFarm& f, bool on) { f.primenet.down = on; }},
       {AlertKind::low_disk, [](VirtualFarm& f, bool on) { f.folder.files.free_bytes = on ? 1 << 29 : 1LL << 40; }},
       {AlertKind::low_disk, [](VirtualFarm& f, bool on) { f.folder.files.free_bytes = on ? 1LL << 33 : 1LL << 40; }},
       {AlertKind::low_disk, [](VirtualFarm& f, bool on) { f.fill_disk(on); }},
       {AlertKind::stall, [](VirtualFarm& f, bool on) { f.set_speed(0, on ? Seconds(1e30) : 10h); }},
       {AlertKind::bad_work,
        [](VirtualFarm& f, bool on) { f.write_worktodo(on ? "PRP=12\n" + f.worktodo() : f.worktodo().substr(7)); }},
       {AlertKind::bad_settings, [](VirtualFarm& f, bool on) {
          f.service().reload([&] { return on ? config::parse_settings("[", "file") : f.setup.settings; });
        }}}));
  CAPTURE(name(kind));
  farm.boot();
  farm.time.pass(9h);
  CHECK(farm.webhook.empty());
  set(farm, true);
  farm.time.pass(9h);
  const auto active_alerts = farm.alerts(kind);
  REQUIRE_FALSE(active_alerts.empty());
  CHECK_FALSE(active_alerts[0].advice.empty());
  set(farm, false);
  farm.time.pass(12h);
  CHECK(farm.alerts(kind).empty());
  CHECK(farm.passed_on(kind) == active_alerts.size());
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
  CHECK(result.exponent == first);
  CHECK(result.device == "0");
  CHECK(result.delivery == status::Delivery::offline);
  CHECK(std::abs(result.energy_joules.value() / (VirtualFarm::watts * 10 * 3600) - 1) < 0.02);
}

TEST_CASE("the charts average each step, go on after a restart, and keep only their span") {
  using status::Span;
  store::Database database(":memory:");
  status::Report report{.devices = {{.id = "card", .temperature_celsius = 60}}};
  const auto run = [&](std::time_t from, std::time_t to, std::time_t interval) {
    service::ChartRecorder charts(database.chart_points());
    for (report.time = from; report.time < to; report.time += interval) charts.sample(report);
    database.save(charts.take_changes());
  };
  run(0, 100, service::sample_seconds);
  report.devices[0] = {
      .id = "card", .temperature_celsius = 90, .jobs = {{.us_per_iteration = 300}, {.us_per_iteration = 300}}};
  run(100, 300, service::sample_seconds);
  const status::Point point = service::ChartRecorder(database.chart_points()).history(Span::day).at(0).points.at(0);
  CHECK(point.temperature_celsius == 80);
  CHECK(std::abs(point.us_per_iteration.value() - 150) < 1e-9);
  CHECK(std::abs(point.busy - 2.0 / 3) < 1e-9);
  CHECK_FALSE(point.power_watts);

  run(300, 40L * 86'400, 300);
  const service::ChartRecorder charts(database.chart_points());
  CHECK(charts.history(Span::day).at(0).points.size() == 289);
  CHECK(charts.history(Span::month).at(0).points.size() == 360);
}
