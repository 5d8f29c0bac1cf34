// The real executable against the practice server, well-behaved and otherwise.
#include <csignal>

#include "tests/end_to_end/installation.h"
#include "tests/support/certificate.h"

using namespace gimpsd;
using practice::Fault;
using practice::Ledger;
using practice::Task;
using Kind = Fault::Kind;

namespace {

size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE("the demo has two devices fetch, test, report, upload and certify") {
  const Scratch temporary;
  const Ended demo = run_gimpsd({"demo"}, {"POCL_DEVICES=pthread pthread", "TMPDIR=" + temporary.path().string()});
  INFO(demo.out << demo.err);
  CHECK(demo.code == 0);
  CHECK_THAT(demo.out, contains("verified") && !contains("missing"));
  if (demo.err.find("no GPU found") != std::string::npos) {
    CHECK_THAT(demo.out, contains("4 of 4 assignments") && contains("device 0") && contains("device 1"));
  }
  for (const auto& left : std::filesystem::directory_iterator(temporary.path())) {
    CHECK_THAT(left.path().filename(), !contains("gimpsd"));
  }
}

TEST_CASE("the demo reports in JSON too") {
  const Ended demo = run_gimpsd({"demo", "--json", "--device", "gmp"}, Offline().environment);
  CHECK(demo.code == 0);
  CHECK_THAT(demo.out, contains(R"({"tests":[{"exponent":12007,"tested_by":"gmp","res64":")") &&
                           contains(R"("proof_verified":true,"certified_by":"gmp"}],"refused":[],)") &&
                           contains(R"("worktype":"P-1","factors":["29230823"])") &&
                           contains(R"("worktype":"TF","factors":["445614887"])") && contains(R"("worktype":"LL")"));
}

TEST_CASE("over TLS the service works once it trusts the server, and logs no credential") {
  const net::TlsIdentity identity = self_signed();
  Online online({1009}, identity);
  {
    const Process distrustful = online.start();
    REQUIRE(logs(distrustful, "certificate refused"));
    CHECK(online.server.ledger().requests.empty());
  }
  replace_file(online.dir / "trusted.pem", identity.certificate);
  online.environment.push_back("SSL_CERT_FILE=" + (online.dir / "trusted.pem").string());
  const std::string log = online.run();
  online.check_all_done(1);
  Ledger ledger = online.server.ledger();
  CHECK_THAT(log, !contains(ledger.computers.begin()->first.substr(0, 8)) &&
                      !contains(ledger.test_of(1009).assignment.aid.substr(0, 8)));
  CHECK(ledger.requests.at(0) == "uc");
  CHECK(ledger.requests.at(1) == "po");
}

TEST_CASE("a bad reply to each request is logged once and changes nothing") {
  const Kind kind = GENERATE(Kind::outage, Kind::hang_up, Kind::html, Kind::huge, Kind::nonsense, Kind::lost_reply,
                             Kind::cut_short, Kind::truncated);
  CAPTURE(kind);
  Online online({1009});
  const std::vector<std::string> names{"uc", "po", "ga",       "cert",  "recover",
                                       "ap", "ar", "announce", "chunk", "cert_start"};
  for (const std::string& name : names) online.server.misbehave({kind, name});
  const std::string log = online.run();
  INFO(log);
  online.check_all_done(1);
  const auto struck = std::ranges::count_if(names, [&](const std::string& name) { return online.requests(name) > 0; });
  CHECK(occurrences(log, "power = 2 in [proof] is below 5") == 1);
  CHECK(occurrences(log, " warning ") == static_cast<size_t>(struck) + 1);
  CHECK(occurrences(log, " error ") == 0);
}

TEST_CASE("a server that is down or slow never idles a device, nor holds up a stop") {
  Online online;
  online.certify_nothing();
  online.server.misbehave({GENERATE(Kind::outage, Kind::slow), "", Fault::always});
  replace_file(online.dir / "worktodo.txt", "PRP=N/A,1,2,1009,-1\nPRP=N/A,1,2,1013,-1\n");
  Process service = online.start();
  REQUIRE(eventually([&] { return online.results().size() == 2; }));
  service.signal(SIGTERM);
  CHECK(service.wait().code == 0);
  online.server.behave();
  online.run();
  online.check_all_done(2);
}

TEST_CASE("passing refusals are waited out or mended") {
  const auto fault = GENERATE(
      Fault{Kind::code, "ar", 2, 3}, Fault{Kind::code, "uc", 2, 11}, Fault{Kind::code, "ar", 2, 99},
      Fault{Kind::code, "ga", 1, 30}, Fault{Kind::code, "ar", 1, 32}, Fault{Kind::code, "ga", 1, 34},
      Fault{Kind::code, "chunk", 2, 507}, Fault{Kind::code, "chunk", 1, 409}, Fault{Kind::code, "announce", 1, 401},
      Fault{Kind::half_chunk, "chunk", 3}, Fault{Kind::corrupt, "cert_start", 2});
  CAPTURE(fault.request, fault.code);
  Online online({1009});
  online.server.misbehave(fault);
  INFO(online.run());
  online.check_all_done(1);
  CHECK(online.server.ledger().computers.size() == 1);
  if (fault.code >= 30 && fault.code <= 34) CHECK(online.requests("po") == 2);
}

TEST_CASE("a GUID that the server disowns is replaced") {
  Online online({1009});
  online.server.misbehave(GENERATE(Fault{Kind::code, "ga", 2, 30}, Fault{Kind::code, "ga", 1, 33}));
  CHECK_THAT(online.run(), contains(" error "));
  online.check_all_done(1);
  CHECK(online.server.ledger().computers.size() == 2);
}

TEST_CASE("when we are turned away, contact stops and computing goes on") {
  Online online;
  online.server.misbehave({Kind::code, "uc", Fault::always, GENERATE(9U, 21U)});
  replace_file(online.dir / "worktodo.txt", "PRP=1,2,1009,-1\n");
  CHECK_THAT(online.run(1), contains("Told to refuse"));
  CHECK(online.server.ledger().requests == std::vector<std::string>{"uc"});
  CHECK_THAT(online.text("results.json.txt"), contains("1009"));
}

TEST_CASE("a named user is never turned anonymous") {
  Online online({1009});
  online.server.misbehave(
      {.kind = Kind::say, .request = "uc", .text = "pnErrorResult=0\nu=admin_user_anon\n==END==\n"});
  CHECK_THAT(online.run(1), contains("invalid user"));
  CHECK(online.requests("ga") == 0);
  online.configure("user = 'anonymous'");
  online.run();
  online.check_all_done(1);
}

TEST_CASE("an edit on the website is read once, shown and overruled") {
  Online online;
  online.run();
  const auto computer = [](Ledger& ledger) -> practice::Computer& { return ledger.computers.begin()->second; };
  online.server.edit([&](Ledger& ledger) {
    computer(ledger).worker_preferences[0] = 153;
    computer(ledger).days_of_work = 9;
    ++computer(ledger).options_revision;
  });
  CHECK_THAT(online.run(), contains("has 9 for days_of_work") && contains("has 153 for the work of device gmp"));
  Ledger ledger = online.server.ledger();
  CHECK(computer(ledger).days_of_work == 3);
  CHECK(computer(ledger).worker_preferences.empty());
  const long before = online.requests("po");
  online.run();
  CHECK(online.requests("po") == before + 1);
}

TEST_CASE("a waiting proof goes under the user who reported its result, and is then certified") {
  Online online({1009});
  online.server.misbehave({Kind::outage, "announce", Fault::always});
  REQUIRE(logs(online.start(), "cannot upload the proof"));
  online.server.behave();
  online.configure("user = 'grace'");
  CHECK_THAT(online.run(), !contains("cannot upload"));
  online.check_all_done(1);
}

TEST_CASE("a refused result is kept and shown, and the others flow past it") {
  Online online({1009, 1013});
  online.certify_nothing();
  online.server.misbehave({Kind::code, "ar", 1, GENERATE(7U, 48U)});
  online.configure("user = 'ada'", "", 60);
  CHECK_THAT(online.run(1), contains("Told to refuse") && contains("M1009 is not delivered"));
  CHECK(online.server.ledger().test_of(1009).state == Task::State::held);
  CHECK(online.server.ledger().test_of(1013).state == Task::State::done);
  CHECK(exists(online.dir / "proofs/1009-2.proof"));
  CHECK(online.gimpsd({"resend"}).code == 0);
  online.run();
  online.check_all_done(2);
}

TEST_CASE("a result or a proof that is refused once goes by itself later") {
  Online online({1009});
  online.certify_nothing();
  online.server.misbehave(GENERATE(Fault{Kind::code, "ar", 1, 45}, Fault{Kind::code, "chunk", 1, 413}));
  const Process service = online.start();
  REQUIRE(logs(service, "PrimeNet has the proof"));
  CHECK_THAT(service.err(), contains("offered again") && !contains("held"));
}

TEST_CASE("a result whose AID is void goes again without it") {
  Online online({1009});
  online.server.misbehave({Kind::code, "ar", 1, 43});
  online.run();
  const Ledger ledger = online.server.ledger();
  CHECK(ledger.results.at(0).aid.empty());
  CHECK(ledger.proofs.at(0).state == practice::Proof::State::verified);
}

TEST_CASE("a begun test is registered again if it expired, and dropped if nobody needs it") {
  Online online({endless});
  const auto run_until = [&](const std::function<bool(Task)>& condition) {
    Process service = online.start();
    REQUIRE(eventually([&] { return condition(online.server.ledger().test_of(endless)); }));
    service.signal(SIGTERM);
    CHECK(service.wait().code == 0);
  };
  run_until(has_estimate);
  const practice::Progress report = online.server.ledger().test_of(endless).reports.back();
  CHECK(report.stage == "PRP");
  CHECK(report.percent > 0);
  CHECK(report.eta_seconds > 60);

  const std::string old_aid = online.server.ledger().test_of(endless).assignment.aid;
  online.server.edit([](Ledger& ledger) { ledger.test_of(endless).state = Task::State::expired; });
  run_until([&](const Task& test) {
    return test.assignment.aid != old_aid && online.text("worktodo.txt").find(test.assignment.aid) != std::string::npos;
  });

  online.server.edit([](Ledger& ledger) { ledger.test_of(endless).state = Task::State::unneeded; });
  const auto residue = online.dir / "work/prp-1000003/0000000007.residue";
  replace_file(residue, "");
  online.run();
  CHECK_THAT(online.text("worktodo.txt"), !contains("="));
  CHECK_FALSE(is_empty(online.dir / "work/prp-1000003"));
  CHECK_FALSE(exists(residue));
}

TEST_CASE("work that cannot be run is given back, and not asked for again at once") {
  Online online({1009});
  online.server.edit([](Ledger& ledger) { std::get<primenet::Prp>(ledger.test_of(1009).assignment.work).base = 5; });
  CHECK_THAT(online.run(), contains("base 3"));
  CHECK(online.server.ledger().test_of(1009).times_returned == 1);
  CHECK(online.requests("ga") == 1);
  CHECK_THAT(online.text("worktodo.txt"), !contains("="));
}

TEST_CASE("a CERT that cannot start blocks nothing, and is given back") {
  Online online({1009});
  online.server.edit([](Ledger& ledger) {
    ledger.certifies_proofs = false;
    ledger.offer_cert(523, 100);
  });
  online.server.misbehave({Kind::corrupt, "cert_start", Fault::always});
  online.run();
  const Ledger ledger = online.server.ledger();
  CHECK(ledger.tasks.at(0).state == Task::State::done);
  CHECK(ledger.tasks.at(1).state == Task::State::offered);
  CHECK(ledger.tasks.at(1).times_returned > 0);
  CHECK(online.requests("cert_start") == 8L * ledger.tasks.at(1).times_returned);
}

TEST_CASE("the server's text becomes no worktodo line and no log line") {
  Online online;
  const std::string text = "pnErrorResult=0\npnErrorDetail=fine\rFORGED\nFORGED too\nk=" + std::string(32, 'A') +
                           "\nw=150\nn=1009\nsf=40\rPRP=1,2,521,-1\n==END==\n";
  online.server.misbehave({.kind = Kind::say, .request = "ga", .text = text});
  online.server.misbehave({.kind = Kind::say, .request = "po", .text = text});
  CHECK_THAT(online.run(), contains("fine FORGED FORGED too") && !contains("\nFORGED") && !contains("\r"));
  CHECK_THAT(online.text("worktodo.txt") + online.text("results.json.txt"), !contains("521") && !contains("1009"));
  CHECK(online.requests("au") == 1);
}

TEST_CASE("a refusal that never ends sets off no storm of requests") {
  const auto fault = GENERATE(Fault{Kind::code, "ga", Fault::always, 30}, Fault{Kind::code, "ar", Fault::always, 33},
                              Fault{Kind::code, "ga", Fault::always, 46}, Fault{Kind::code, "ap", Fault::always, 44},
                              Fault{Kind::code, "ra", Fault::always, 40}, Fault{Kind::code, "ar", Fault::always, 43},
                              Fault{Kind::code, "ap", Fault::always, 33}, Fault{Kind::code, "cert", Fault::always, 33});
  CAPTURE(fault.request, fault.code);
  Online online({1009});
  replace_file(online.dir / "worktodo.txt", "PRP=1,2,1013,-1\n");
  online.server.misbehave(fault);
  INFO(online.until_idle().err);
  CHECK(online.requests(fault.request) <= 8);
  CHECK(online.server.ledger().computers.size() <= 2);
  CHECK_THAT(online.text("results.json.txt"), contains("1013"));
}
