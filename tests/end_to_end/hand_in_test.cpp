// Results and proofs that go in by hand, or through AutoPrimeNet, with the real executable.
#include <csignal>

#include "engine/math/hash.h"
#include "tests/end_to_end/installation.h"

using namespace gimpsd;
using practice::Fault;
using practice::Ledger;
namespace fs = std::filesystem;

namespace {

struct ByHand : Online {
  ByHand() {
    certify_nothing();
    configure("user = 'ada'\noffline = true");
  }

  void compute(const std::string& lines) const {
    replace_file(dir / "worktodo.txt", lines);
    run();
  }

  std::string output_of(const std::vector<std::string>& words, int exit_code = 0) const {
    const Ended ended = gimpsd(words);
    INFO(ended.err);
    CHECK(ended.code == exit_code);
    return exit_code == 0 ? ended.out : ended.err;
  }
  long unsent() const { return std::ranges::count(output_of({"results", "--unsent"}), '\n'); }
};

}  // namespace

TEST_CASE_METHOD(ByHand, "offline results carry both names, go through the form once, and their proofs follow") {
  compute("PRP=1009\nTest=523\nFactor=1000000007,30,40\n");
  CHECK(server.ledger().requests.empty());
  CHECK(results().at(0).user == "ada");
  CHECK_FALSE(results().at(0).computer.empty());
  CHECK(output_of({"results"}) == text("results.json.txt"));
  CHECK_THAT(output_of({"results", "--mark-sent"}, 2), contains("--unsent"));
  const std::string proof = dir / "proofs/1009-2.proof";
  CHECK_THAT(output_of({"upload", proof}, 1), contains("must first be handed in by the user ada"));

  server.paste_results("ada", output_of({"results", "--unsent"}));
  compute("Test=541\n");  // It was not printed, so it must not be marked.
  output_of({"results", "--mark-sent"});
  CHECK(server.ledger().results.size() == 2);
  CHECK(unsent() == 1);
  CHECK_THAT(output_of({"results", "--unsent", "--mark-sent", "--mersenne-ca"}),
             contains("1000000007") && !contains("LL"));

  std::string bytes = read_file(proof);
  bytes.at(100) ^= 1;
  replace_file(proof, bytes);
  CHECK_THAT(output_of({"upload", proof}), contains("PrimeNet has the proof of M1009"));
  CHECK(proofs_verified() == 1);

  const long announcements = requests("announce");
  configure();
  run();
  CHECK(requests("ar") == 1);
  CHECK(requests("announce") == announcements);
  CHECK_FALSE(fs::exists(proof));
  CHECK(server.ledger().complaints.empty());
}

TEST_CASE_METHOD(ByHand, "results are marked beside a running service, and a held prime is left out") {
  configure("user = 'ada'\noffline = true\nhold_primes = true");
  replace_file(dir / "worktodo.txt", "Test=521\nTest=523\n");
  const Process service = start();
  REQUIRE(logs(service, "Nothing to run"));
  CHECK_THAT(output_of({"results", "--unsent", "--mark-sent"}), contains(":523,") && !contains(":521,"));
  CHECK(eventually([&] { return output_of({"status", "--json"}).find(R"("delivered")") != std::string::npos; }));
  output_of({"resend", "521"});
  CHECK_THAT(output_of({"results", "--unsent"}), contains(":521,") && !contains(":523,"));
}

// Only the header's number matters to an upload, so the rest is filler in mprime's form of several parts.
TEST_CASE_METHOD(ByHand, "another program's proof is uploaded in chunks, resumed, and left where it is") {
  const std::string bytes =
      "PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER=8x2\nNUMBER=M4000037\n" + std::string(9 << 20, 'x');
  const Scratch elsewhere;
  const std::string file = elsewhere / "p4000037.proof";
  replace_file(file, bytes);
  server.edit([&](Ledger& ledger) { ledger.proofs.push_back({4'000'037, "grace", md5_hex(bytes)}); });
  server.misbehave({.kind = Fault::Kind::outage, .request = "chunk", .times = Fault::always, .after = 1});
  CHECK_THAT(output_of({"upload", file, "--user", "grace"}, 1), contains("has 44%") && contains("resumes"));
  server.behave();
  const Ended resumed = gimpsd({"upload", file, "--user", "grace"});
  CHECK(resumed.code == 0);
  CHECK_THAT(resumed.err, contains("has 44%") && !contains("has 0%"));
  CHECK(md5_hex(server.ledger().proofs.at(0).received) == md5_hex(read_file(file)));
  CHECK_THAT(output_of({"upload", file, "--user", "grace"}), contains("has the proof"));

  CHECK_THAT(output_of({"upload", dir / "gimpsd.toml"}, 2), contains("not a PRP proof"));
  replace_file(file, "PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER=8\nNUMBER=F20\n");
  CHECK_THAT(output_of({"upload", file}, 2), contains("not supported"));
}

TEST_CASE_METHOD(ByHand, "a file that AutoPrimeNet has locked is left alone until it is free, while work goes on") {
  // These are the links with which it takes gimpsd for PRPLL.
  replace_file(dir / "worktodo-0.txt", "Test=523\nTest=541\n");
  replace_file(dir / "results-0.txt", "");
  fs::create_symlink("worktodo-0.txt", dir / "worktodo.txt");
  fs::create_symlink("results-0.txt", dir / "results.json.txt");
  for (const char* lock : {"worktodo-0.txt.lck", "results-0.txt.lck"}) replace_file(dir / lock, "");
  Process service = start();
  REQUIRE(logs(service, "M541 is composite"));
  CHECK(text("results-0.txt").empty());
  fs::remove(dir / "results-0.txt.lck");
  REQUIRE(eventually([&] { return results().size() == 2; }));
  CHECK(text("worktodo-0.txt") == "Test=523\nTest=541\n");
  CHECK_THAT(output_of({"add", "Test=547"}, 1), contains("locked"));
  CHECK_THAT(service.err(), !contains("Alert"));

  fs::last_write_time(dir / "worktodo-0.txt.lck", fs::file_time_type::clock::now() - std::chrono::hours(1));
  CHECK(logs(service, "remove that file if none is running"));
  fs::remove(dir / "worktodo-0.txt.lck");
  CHECK(eventually([&] { return text("worktodo-0.txt").empty(); }));
  service.signal(SIGTERM);
  CHECK(service.wait().code == 0);
  CHECK_FALSE(fs::exists(dir / "worktodo-0.txt.lck"));
}

// The start value and its hash are the vector of the protocol's description.
TEST_CASE_METHOD(ByHand, "a CERT takes its start value from AutoPrimeNet's file") {
  const std::string line = "Cert=" + std::string(32, 'A') + ",1,2,89,-1,10\n";
  replace_file(dir / "worktodo.txt", line);
  replace_file(dir / "M89.cert", "short");
  CHECK_THAT(run(), contains("M89.cert: a start value for M89 has 12 bytes"));
  replace_file(dir / "M89.cert", "\xdd\xa2\xfa\xe8\xe0\xed\x99\x60\x3d\x45\x4b\x01");
  CHECK_THAT(run(), !contains("waits for its start value"));
  CHECK_THAT(text("results.json.txt"), contains("a1abbb943d37bf8a55602b1336922763ab342c1e6d1ea08301dd9036dfed2b84"));
  CHECK_FALSE(fs::exists(dir / "M89.cert"));
}

TEST_CASE_METHOD(Online, "online, a start value that was left for an earlier CERT is not used") {
  server.edit([](Ledger& ledger) { ledger.offer_cert(89, 10); });
  replace_file(dir / "M89.cert", std::string(12, '\x01'));
  run();
  CHECK(server.ledger().tasks.at(0).state == Task::State::done);
}

TEST_CASE_METHOD(ByHand, "what AutoPrimeNet has sent and uploaded does not go again") {
  compute("PRP=1009\nPRP=1013\n");
  server.paste_results("ada", text("results.json.txt"));
  replace_file(dir / "results_sent.txt", text("results.json.txt"));
  fs::remove(dir / "proofs/1009-2.proof");
  compute("Test=523\n");
  CHECK(unsent() == 1);
  configure();
  CHECK_THAT(run(), !contains("1009"));
  CHECK(requests("ar") == 1);
  CHECK(proofs_verified() == 1);
}
