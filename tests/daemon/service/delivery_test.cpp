// Results and proofs that are refused or held on their way to PrimeNet, played on a virtual clock.
#include "tests/daemon/service/scenario.h"

using namespace scenario;
using namespace gimpsd::primenet;

TEST_CASE("a result that is refused, or always fails, is kept while the others flow past it") {
  VirtualFarm farm(1);
  farm.primenet.tests_on_offer = 3;
  const auto code = GENERATE(ServerCode::illegal_residue, ServerCode::invalid_parameter, ServerCode::failed_contact,
                             ServerCode::invalid_assignment_key, ServerCode{99});
  farm.primenet.overrule = [&](const Request& request) -> std::optional<Reply> {
    const auto* report = std::get_if<ReportResult>(&request);
    if (!report || parse_result(report->line).exponent != first) return std::nullopt;
    return Reply{code};
  };
  farm.boot();
  farm.time.pass(days(2));
  CHECK(farm.primenet.proofs == std::set{second, third});
  CHECK(farm.primenet.requests<ReportResult>().size() < 50);
  const auto open = farm.database.open_results();
  REQUIRE(open.size() == 1);
  CHECK((open[0].refusals > 0) == (code != ServerCode::failed_contact && code != ServerCode{99}));
  CHECK(farm.folder.proofs == std::set{first});
}

TEST_CASE("with hold_primes a prime waits for its release") {
  VirtualFarm farm(1);
  farm.setup.settings.primenet.hold_primes = true;
  farm.primes = {first};
  farm.primenet.tests_on_offer = 2;
  farm.boot();
  farm.time.pass(days(2));
  CHECK(farm.primenet.results == std::set{second});
  CHECK(farm.folder.results.size() == 2);
  CHECK_THAT(farm.ask({Verb::resend}).text, contains("gimpsd resend 140000041"));
  CHECK_THROWS_AS(farm.ask({Verb::resend, {}, "", {second}}), std::invalid_argument);
  farm.time.pass(1h);
  CHECK(farm.primenet.results == std::set{second});
  farm.ask({Verb::resend, {}, "", {first}});
  restart(farm);
  farm.time.pass(1h);
  CHECK(farm.primenet.proofs == std::set{first, second});
}

TEST_CASE("hold_primes also holds a prime that was found before it was set") {
  OfflineFarm farm(1, test_of(first));
  farm.primes = {first};
  farm.boot();
  farm.time.pass(days(1));
  farm.setup.settings.primenet.user = "ada_example";
  farm.setup.settings.primenet.hold_primes = true;
  restart(farm);
  CHECK(farm.primenet.results.empty());
  CHECK(farm.alerts(AlertKind::held_result).size() == 1);
}

TEST_CASE("a refused result is offered five times over three days, across restarts, and only then held") {
  VirtualFarm farm(1);
  farm.tick = 5min;
  farm.write_worktodo(test_of(first));
  const auto code =
      GENERATE(ServerCode::invalid_parameter, ServerCode::invalid_result_type, ServerCode::illegal_residue);
  const unsigned refusals = GENERATE(1U, 4U, 5U);
  farm.primenet.overrule = refuse<ReportResult>(code, refusals);
  farm.boot();
  for (int day = 0; day < 3; ++day) {
    farm.time.pass(days(1));
    CHECK(farm.alerts(AlertKind::held_result).empty());
    restart(farm);
  }
  farm.time.pass(days(3));
  CHECK(farm.primenet.requests<ReportResult>().size() == std::min(refusals + 1, 5U));
  CHECK(farm.primenet.proofs.size() == (refusals < 5 ? 1 : 0));
  CHECK(farm.alerts(AlertKind::held_result).size() == (refusals < 5 ? 0 : 1));
}

TEST_CASE("a run until idle fails if the server has refused a result or a proof") {
  using Step = UploadOutcome::Step;
  VirtualFarm farm(1);
  farm.setup.until_idle = true;
  farm.write_worktodo(test_of(first));
  const auto step = GENERATE(std::optional<Step>(), Step::hold, Step::unauthorized, Step::damaged);
  if (!step) farm.primenet.overrule = refuse<ReportResult>(ServerCode::illegal_residue);
  farm.primenet.overrule_upload = [&] { return UploadOutcome{step.value()}; };
  farm.boot();
  farm.time.pass(15h);
  CHECK(farm.ending() == Ending::failed);
}

TEST_CASE("a proof is kept until the server has it") {
  using Step = UploadOutcome::Step;
  VirtualFarm farm(1);
  farm.primenet.tests_on_offer = 1;
  const Step step = GENERATE(Step::back_off, Step::unauthorized, Step::hold);
  farm.primenet.overrule_upload = [&] { return UploadOutcome{step}; };
  farm.boot();
  farm.time.pass(34h);
  CHECK(farm.folder.proofs == std::set{first});
  CAPTURE(farm.primenet.uploads);
  CHECK((step == Step::hold ? farm.primenet.uploads == 4 : farm.primenet.uploads > 10 && farm.primenet.uploads < 30));
  farm.primenet.overrule_upload = nullptr;
  farm.ask({Verb::resend});
  farm.time.pass(2h);
  CHECK(farm.primenet.proofs == std::set{first});
  CHECK(farm.folder.proofs.empty());
}
