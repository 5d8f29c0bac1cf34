// The real executable against the practice server, well-behaved and otherwise.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "daemon/files.h"
#include "daemon/practice/host.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"

using namespace gimpsd;
using practice::Ledger;
using practice::Mischief;
using practice::Task;
using Kind = Mischief::Kind;

namespace {

constexpr uint32_t endless = 1'000'003;  // takes GMP about an hour
const std::vector<uint32_t> no_tests;

size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// One GMP device, and a server that offers it the tests.
struct Online {
  explicit Online(const std::vector<uint32_t>& tests = {1009, 1013}, std::optional<net::TlsIdentity> tls = {})
      : host(server, std::move(tls)) {
    server.edit([&](Ledger& ledger) {
      for (const uint32_t p : tests) ledger.offer_test(p);
    });
    replace_file(state / "gimpsd.toml",
                 fmt::format("[primenet]\nuser = 'ada'\nurl = '{}'\nproof_url = '{}'\nretry_seconds = 0.01\n"
                             "cert_min_exponent = 0\n[proof]\npower = 3\n[storage]\nkeep_free_gib = 0\n",
                             host.url(), host.proof_url()));
  }

  Process start() const { return Process(arguments, environment); }
  std::string run(int exit_code = 0) const {
    const Ended ended = start().wait();
    INFO(ended.err);
    REQUIRE(ended.code == exit_code);
    return ended.err;
  }

  // So many tests were accepted, proved and, if the server so wishes, certified, each once, and nothing is left on
  // either side.
  void check_all_done(size_t tests) const {
    const Ledger ledger = server.ledger();
    CAPTURE(ledger.complaints);
    CHECK(ledger.complaints.empty());
    const size_t results = ledger.certifies_proofs ? 2 * tests : tests;
    CHECK(ledger.results.size() == results);
    const size_t verified =
        std::ranges::count(ledger.proofs, practice::Proof::State::verified, &practice::Proof::state);
    CHECK(verified == tests);
    CHECK(std::ranges::count(ledger.tasks, Task::State::held, &Task::state) == 0);
    CHECK(occurrences(file("results.json.txt"), "\n") == results);
    CHECK_THAT(file("worktodo.txt"), !contains("="));
  }

  long requests(const std::string& name) const { return std::ranges::count(server.ledger().requests, name); }
  std::string file(const char* name) const { return exists(state / name) ? read_file(state / name) : ""; }

  Scratch state;
  practice::Server server;
  practice::Host host;
  std::vector<std::string> arguments{"run", "--until-idle", "--device", "gmp", "--dir", state.path()};
  std::vector<std::string> environment{"no_proxy=*"};
};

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

TEST_CASE("over TLS the service works once it trusts the server, and logs no credential") {
  const net::TlsIdentity identity = practice::self_signed();
  Online online({1009}, identity);
  {
    const Process distrustful = online.start();
    REQUIRE(eventually([&] { return distrustful.err().find("certificate refused") != std::string::npos; }));
    CHECK(online.server.ledger().requests.empty());
  }
  replace_file(online.state / "trusted.pem", identity.certificate);
  online.environment.push_back("SSL_CERT_FILE=" + (online.state / "trusted.pem").string());
  const std::string log = online.run();
  online.check_all_done(1);
  Ledger ledger = online.server.ledger();
  CHECK_THAT(log, !contains(ledger.computers.begin()->first.substr(0, 8)) &&
                      !contains(ledger.test_of(1009).assignment.key.substr(0, 8)));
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
  CHECK(occurrences(log, " warning ") == static_cast<size_t>(struck));
  CHECK(occurrences(log, " error ") == 0);
}

TEST_CASE("a server that is down or slow never idles a device, nor holds up a stop") {
  Online online(no_tests);
  online.server.edit([](Ledger& ledger) { ledger.certifies_proofs = false; });
  online.server.misbehave({GENERATE(Kind::outage, Kind::slow), "", Mischief::always});
  replace_file(online.state / "worktodo.txt", "PRP=N/A,1,2,1009,-1\nPRP=N/A,1,2,1013,-1\n");
  Process service = online.start();
  REQUIRE(eventually([&] { return occurrences(online.file("results.json.txt"), "\n") == 2; }));
  service.signal(SIGTERM);
  CHECK(service.wait().code == 0);
  online.server.behave();
  online.run();
  online.check_all_done(2);
}

TEST_CASE("passing refusals are waited out or mended") {
  const auto mischief =
      GENERATE(Mischief{Kind::code, "ar", 2, 3}, Mischief{Kind::code, "uc", 2, 11}, Mischief{Kind::code, "ar", 2, 99},
               Mischief{Kind::code, "ga", 1, 30}, Mischief{Kind::code, "ar", 1, 32}, Mischief{Kind::code, "ga", 1, 34},
               Mischief{Kind::code, "chunk", 2, 507}, Mischief{Kind::code, "chunk", 1, 409},
               Mischief{Kind::code, "announce", 1, 401}, Mischief{Kind::half_chunk, "chunk", 3},
               Mischief{Kind::corrupt, "cert_start", 2});
  CAPTURE(mischief.request, mischief.code);
  Online online({1009});
  online.server.misbehave(mischief);
  INFO(online.run());
  online.check_all_done(1);
  CHECK(online.server.ledger().computers.size() == 1);
  if (mischief.code >= 30 && mischief.code <= 34) CHECK(online.requests("po") == 2);
}

TEST_CASE("a GUID that the server disowns is replaced") {
  Online online({1009});
  online.server.misbehave(GENERATE(Mischief{Kind::code, "ga", 2, 30}, Mischief{Kind::code, "ga", 1, 33}));
  CHECK_THAT(online.run(), contains(" error "));
  online.check_all_done(1);
  CHECK(online.server.ledger().computers.size() == 2);
}

TEST_CASE("when we are turned away, contact stops and computing goes on") {
  Online online(no_tests);
  online.server.misbehave({Kind::code, "uc", Mischief::always, GENERATE(9U, 21U)});
  replace_file(online.state / "worktodo.txt", "PRP=1,2,1009,-1\n");
  CHECK_THAT(online.run(1), contains("Told to refuse"));
  CHECK(online.server.ledger().requests == std::vector<std::string>{"uc"});
  CHECK_THAT(online.file("results.json.txt"), contains("1009"));
}

TEST_CASE("a refused result is kept and shown, and the others flow past it") {
  Online online;
  online.server.edit([](Ledger& ledger) { ledger.certifies_proofs = false; });
  online.server.misbehave({Kind::code, "ar", 1, GENERATE(7U, 48U)});
  CHECK_THAT(online.run(), contains("Told to refuse") && contains("held"));
  CHECK(online.server.ledger().test_of(1009).state == Task::State::held);
  CHECK(online.server.ledger().test_of(1013).state == Task::State::done);
  CHECK(exists(online.state / "proofs/1009-3.proof"));
  CHECK(run_gimpsd({"resend", "--dir", online.state.path()}).code == 0);
  online.run();
  online.check_all_done(2);
}

TEST_CASE("a result whose key is void goes again without it") {
  Online online({1009});
  online.server.misbehave({Kind::code, "ar", 1, 43});
  online.run();
  const Ledger ledger = online.server.ledger();
  CHECK(ledger.results.at(0).key.empty());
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
  run_until([](const Task& test) { return !test.reports.empty() && test.reports.back().percent > 0; });
  const practice::Progress report = online.server.ledger().test_of(endless).reports.back();
  CHECK(report.stage == "PRP");
  CHECK(report.eta_seconds > 60);

  const std::string old_key = online.server.ledger().test_of(endless).assignment.key;
  online.server.edit([](Ledger& ledger) { ledger.test_of(endless).state = Task::State::expired; });
  run_until([&](const Task& test) {
    return test.assignment.key != old_key && online.file("worktodo.txt").find(test.assignment.key) != std::string::npos;
  });

  online.server.edit([](Ledger& ledger) { ledger.test_of(endless).state = Task::State::unneeded; });
  online.run();
  CHECK_THAT(online.file("worktodo.txt"), !contains("="));
  CHECK_FALSE(is_empty(online.state / "work"));
}

TEST_CASE("work that cannot be run is given back, and not asked for again at once") {
  Online online({1009});
  online.server.edit([](Ledger& ledger) { std::get<primenet::Prp>(ledger.test_of(1009).assignment.work).base = 5; });
  CHECK_THAT(online.run(), contains("base 3"));
  CHECK(online.server.ledger().test_of(1009).times_returned == 1);
  CHECK(online.requests("ga") == 1);
  CHECK_THAT(online.file("worktodo.txt"), !contains("="));
}

TEST_CASE("a certification that cannot start blocks nothing, and is given back") {
  Online online({1009});
  online.server.edit([](Ledger& ledger) {
    ledger.certifies_proofs = false;
    ledger.offer_cert(523, 100);
  });
  online.server.misbehave({Kind::corrupt, "cert_start", Mischief::always});
  online.run();
  const Ledger ledger = online.server.ledger();
  CHECK(ledger.tasks.at(0).state == Task::State::done);
  CHECK(ledger.tasks.at(1).state == Task::State::offered);
  CHECK(online.requests("cert_start") == 8L * ledger.tasks.at(1).times_returned);
}

TEST_CASE("the server's text becomes no worktodo line and no log line") {
  Online online(no_tests);
  const std::string text = "pnErrorResult=0\npnErrorDetail=fine\rFORGED\nFORGED too\nk=" + std::string(32, 'A') +
                           "\nw=150\nn=1009\nsf=40\rPRP=1,2,521,-1\n==END==\n";
  online.server.misbehave({.kind = Kind::say, .request = "ga", .text = text});
  online.server.misbehave({.kind = Kind::say, .request = "po", .text = text});
  CHECK_THAT(online.run(), contains("fine FORGED FORGED too") && !contains("\nFORGED") && !contains("\r"));
  CHECK_THAT(online.file("worktodo.txt") + online.file("results.json.txt"), !contains("521") && !contains("1009"));
  CHECK(online.requests("au") == 1);
}

TEST_CASE("a refusal that never ends sets off no storm of requests") {
  const auto mischief =
      GENERATE(Mischief{Kind::code, "ga", Mischief::always, 30}, Mischief{Kind::code, "ar", Mischief::always, 33},
               Mischief{Kind::code, "ga", Mischief::always, 46}, Mischief{Kind::code, "ap", Mischief::always, 44},
               Mischief{Kind::code, "ra", Mischief::always, 40}, Mischief{Kind::code, "ar", Mischief::always, 43});
  CAPTURE(mischief.request, mischief.code);
  Online online({1009});
  replace_file(online.state / "worktodo.txt", "PRP=1,2,1013,-1\n");
  online.server.misbehave(mischief);
  INFO(online.start().wait().err);
  CHECK(online.requests(mischief.request) <= 8);
  CHECK(online.server.ledger().computers.size() <= 2);
  CHECK_THAT(online.file("results.json.txt"), contains("1013"));
}
