// The real executable when files are lost, damaged or put back, and what it lets others see of them.
#include <csignal>
#include <fstream>
#include <random>

#include "daemon/store/database.h"
#include "tests/end_to_end/installation.h"

using namespace gimpsd;
namespace fs = std::filesystem;
using practice::Fault;

namespace {

// The tests of M1009 and M1013 are done, and the server has had none of the requests that are named.
struct Unsent : Online {
  explicit Unsent(const std::string& request = "ar") : Online({1009, 1013}) {
    certify_nothing();
    replace_file(dir / "worktodo.txt", "PRP=1009\nPRP=1013\n");
    server.misbehave({Fault::Kind::outage, request, Fault::always});
    const Process service = start();
    REQUIRE(eventually([&] { return results().size() == 2 && text("worktodo.txt").find('=') == std::string::npos; }));
  }
};

}  // namespace

TEST_CASE("without its database the service is the same computer, and delivers its results and proofs") {
  Unsent farm(GENERATE("ar", "announce"));
  const std::string results = farm.text("results.json.txt");
  fs::remove(farm.dir / "results.json.txt");
  GENERATE(true, false) ? void(fs::remove(farm.dir / "gimpsd.db"))
                        : replace_file(farm.dir / "gimpsd.db", std::string(9000, 'x'));
  farm.server.behave();
  farm.run();
  replace_file(farm.dir / "results.json.txt", results);
  farm.check_all_done(2);
  CHECK(farm.server.ledger().computers.size() == 1);
}

TEST_CASE_METHOD(Online, "a reader that holds the database stops neither the jobs nor the delivery") {
  run();
  store::Sqlite reader(dir / "gimpsd.db");
  reader.run("BEGIN");
  reader.number("SELECT count(*) FROM results");
  offer({1009, 1013});
  CHECK_THAT(run(), !contains(" error "));
  check_all_done(2);
}

TEST_CASE("a damaged proof is rebuilt, or else held with an alert, and never sent") {
  Unsent farm("announce");
  const bool has_parity = GENERATE(true, false);
  if (!has_parity) fs::remove_all(farm.dir / "parity");
  std::mt19937 random(5);
  std::string proof = farm.text("proofs/1009-2.proof");
  proof.at(random() % proof.size()) ^= 4;
  replace_file(farm.dir / "proofs/1009-2.proof", proof);
  farm.server.behave();
  const std::string log = farm.run(has_parity ? 0 : 1);
  CHECK_THAT(log, contains(has_parity ? "is rebuilt" : "Alert: The proof of the PRP test of M1009 is held"));
  CHECK(farm.requests("chunk") == (has_parity ? 2 : 1));
  CHECK(farm.proofs_verified() == (has_parity ? 2 : 1));
}

TEST_CASE("a worktodo.txt that cannot be read stops no delivery") {
  Unsent farm;
  fs::remove(farm.dir / "worktodo.txt");
  GENERATE(true, false) ? void(fs::create_directory(farm.dir / "worktodo.txt"))
                        : replace_file(farm.dir / "worktodo.txt", std::string(100'001, '\n'));
  farm.server.behave();
  CHECK_THAT(farm.run(2), contains("Alert: worktodo.txt cannot be read"));
  CHECK(farm.proofs_verified() == 2);
}

TEST_CASE_METHOD(Offline, "a worktodo.txt as PowerShell saves it is worked off") {
  const std::u16string lines = u"\uFEFFPRP=1009\r\n";
  replace_file(dir / "worktodo.txt", {reinterpret_cast<const char*>(lines.data()), 2 * lines.size()});
  CHECK(gimpsd({"check"}).code == 0);
  run();
  CHECK(results().size() == 1);
  CHECK(text("worktodo.txt").size() == 2);
}

TEST_CASE_METHOD(Online, "an older copy of worktodo.txt abandons no assignment, and repeats no work") {
  certify_nothing();
  offer({endless});
  const std::string older = "PRP=N/A,1,2,1009,-1\n";
  replace_file(dir / "worktodo.txt", older);
  Process service = start();
  REQUIRE(logs(service, "starting the PRP test of M1000003"));
  const std::string before = text("worktodo.txt");
  const long recoveries = requests("recover");
  replace_file(dir / "worktodo.txt", older);
  REQUIRE(logs(service, "its line is put back"));
  REQUIRE(eventually([&] { return requests("recover") > recoveries; }));
  REQUIRE(eventually([&] { return store::Database(dir / "gimpsd.db").account().to_recover.empty(); }));
  CHECK(text("worktodo.txt") == before);
  service.signal(SIGTERM);
  CHECK_THAT(service.wait().err, !contains("since its line is gone"));
  CHECK(results().size() == 1);

  const Scratch elsewhere;
  REQUIRE(gimpsd({"export", elsewhere.path()}).code == 0);
  replace_file(dir / "worktodo.txt", "");
  CHECK_THAT(run(), !contains("M1000003"));
}

TEST_CASE_METHOD(Offline, "a line marked N/A above the line with the AID is run once, under the AID") {
  const std::string aid(32, 'A');
  replace_file(dir / "worktodo.txt", "PRP=N/A,1,2,1009,-1,99,0\nPRP=" + aid + ",1,2,1009,-1,99,0\n");
  run();
  REQUIRE(results().size() == 1);
  CHECK(results()[0].aid == aid);
  CHECK(text("worktodo.txt").empty());
}

TEST_CASE_METHOD(Online, "a probable-prime cofactor raises an alert, and its proof is kept") {
  certify_nothing();
  replace_file(dir / "worktodo.txt", "PRP=N/A,1,2,10169,-1,\"10402314702094700470118039921523041260063\"\n");
  CHECK_THAT(run(), contains("Alert: the cofactor of M10169 is a probable prime"));
  CHECK(proofs_verified() == 1);
  CHECK(fs::exists(dir / "proofs/10169-2.proof"));
}

TEST_CASE_METHOD(Online, "in a folder that is open to all, no file with an AID or the GUID is") {
  certify_nothing();
  offer({1009, endless});
  fs::permissions(dir.path(), fs::perms(0755));
  for (const char* name : {"worktodo.txt", "results.json.txt"}) replace_file(dir / name, "");
  environment.insert(environment.end(), {"sh", "-c", R"(umask 022; exec "$0" "$@")"});
  {
    const Process service = start();
    REQUIRE(logs(service, "starting the PRP test of M1000003"));
  }
  const std::vector<std::string> secrets{server.ledger().computers.begin()->first, results().at(0).aid,
                                         server.ledger().test_of(endless).assignment.aid};
  REQUIRE(run_gimpsd({"add", "PRP=" + secrets.back() + ",1,2,1013,-1", "--dir", dir.path()}).code == 0);
  CHECK(fs::status(dir / "worktodo.add").permissions() == fs::perms(0600));
  fs::create_directory(dir / "exported");
  fs::permissions(dir / "exported", fs::perms(0755));
  REQUIRE(gimpsd({"export", dir / "exported"}).code == 0);
  size_t secret_files = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(dir.path())) {
    const std::string bytes = is_regular_file(file) ? read_file(file) : "";
    if (std::ranges::none_of(secrets, [&](const auto& secret) { return bytes.find(secret) != std::string::npos; }))
      continue;
    ++secret_files;
    CAPTURE(file);
    CHECK(fs::status(file).permissions() == fs::perms(0600));
  }
  CHECK(secret_files >= 6);
}
