// Whole jobs, and what they do when the arithmetic, the device or the disk goes wrong.
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "daemon/job/checkpoint_files.h"
#include "daemon/sealed_file.h"
#include "engine/work/hash.h"
#include "engine/work/proof.h"
#include "tests/daemon/job/trial.h"

using namespace gimpsd;
using namespace gimpsd::job;
namespace fs = std::filesystem;

namespace {

// The exponent of a Trial. Its blocks have 20 squarings, and it is checked every 400.
constexpr uint32_t p = 10'007;
const std::string cert_line = "Cert=E17A5C3098BD4E6F92C40B8A61D3F57E,1,2,";

const primenet::PrpResult& prp(const Finished& finished) {
  return std::get<primenet::PrpResult>(finished.result.outcome);
}

// The result is right, and has a valid proof of this power.
void check_result(const Finished& finished, unsigned power = 3) {
  static const mpz_class x_p = iterate(p, p);
  CHECK(prp(finished).res64 == low_hex(fermat_residue(x_p, p), 64));
  REQUIRE(prp(finished).proof.has_value() == (power > 0));
  if (power == 0) return;
  CHECK(*prp(finished).proof == primenet::ProofSummary{power, md5_hex(read_file(finished.proof))});
  std::ifstream file(finished.proof);
  Pacer pacer;
  const Claim claim = reduce_proof(*gmp::open(p), read_proof_header(file), file, pacer);
  CHECK((claim.x_p == x_p && iterate(p, claim.squarings, claim.a) == claim.b));
}

// While it lasts, no file can grow beyond the size.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() { ::setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

}  // namespace

TEST_CASE("tests give the published results and proofs") {
  const auto [exponent, res64, md5] = GENERATE(table<std::string, std::string, std::string>({
      {"9973", "36ea61ae9ebcde07", "3a91b619792ef601b89b2d8f9ebf2c4d"},
      {"9941", "0000000000000001", "5b95add123c1783fc8ffbbfb7560f071"},
  }));
  Trial trial("PRP=7C41E09B5A2D4F86B3190DE57A6C28F4,1,2," + exponent + ",-1");
  trial.options.proof_power = 5;
  const Finished finished = trial.run();
  CHECK(prp(finished).res64 == res64);
  CHECK(prp(finished).res2048.ends_with(res64));
  CHECK(prp(finished).proof->md5 == md5);
  CHECK(md5_hex(read_file(trial.scratch / "proofs" / (exponent + "-5.proof"))) == md5);
  CHECK(finished.result.key == trial.assignment.key);
  CHECK(trial.device.engines == 0);  // They are too small for it.
  CHECK(trial.alerts.empty());
}

TEST_CASE("tiny exponents run, and the primes among them are found") {
  const std::vector<int> primes{3, 5, 7, 13, 17, 19, 31, 61, 521, 2203};
  const int exponent = GENERATE(3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 61, 67, 521, 2203);
  Trial trial("PRP=" + std::to_string(exponent));
  trial.options.proof_power = 10;
  const Finished finished = trial.run();
  CHECK(prp(finished).probable_prime == std::ranges::binary_search(primes, exponent));
  CHECK(fs::exists(finished.proof));
}

TEST_CASE("a flipped bit is counted, and costs one check interval") {
  Trial clean;
  clean.run();
  Trial trial;
  trial.options.fault_at = GENERATE(0, 1251, 9706, 10'000, p);  // The second is a point of the proof.
  const Finished finished = trial.run();
  check_result(finished);
  CHECK(finished.result.gerbicz_errors == 1);
  CHECK(trial.device.squarings <= clean.device.squarings + 400 + 40);
  CHECK(trial.alerts.empty());
}

TEST_CASE("a wiped value and a doubtful round-off both fail the check") {
  Trial trial;
  const bool wipe = GENERATE(true, false);
  trial.device.after_squaring = [&](const auto& product) {
    if (trial.device.squarings != 5000) return;
    if (wipe) product.x = product.exact.make(0);
    product.accuracy.failed = !wipe;
  };
  const Finished finished = trial.run();
  check_result(finished);
  CHECK(finished.result.gerbicz_errors == 1);
}

TEST_CASE("a length that starts failing part-way gives way to a longer one, for good") {
  Trial trial;
  trial.device.longest = 3 * FaultyDevice::shortest;
  trial.at_iteration(3010, [](const auto& product) { product.add(product.length == FaultyDevice::shortest); });
  trial.run_to(5000);
  const Finished finished = trial.run();
  check_result(finished);
  CHECK(finished.result.fft_length == 2 * FaultyDevice::shortest);
  CHECK(finished.result.gerbicz_errors == 2);
}

TEST_CASE("errors that differ are not blamed on the length") {
  Trial trial;
  trial.device.longest = 3 * FaultyDevice::shortest;
  int errors_left = 3;
  trial.at_iteration(3010, [&](const auto& product) { product.add(std::max(0, errors_left--)); });
  const Finished finished = trial.run();
  check_result(finished);
  CHECK(finished.result.fft_length == FaultyDevice::shortest);
  CHECK(finished.result.gerbicz_errors == 3);
}

TEST_CASE("a device that fails every check is given up, and another carries on from the checkpoint") {
  Trial trial;
  trial.device.longest = 9 * FaultyDevice::shortest;
  trial.run_to(1240);
  trial.run_to(1260);
  // It passes the self-test, whose values are short.
  trial.device.after_squaring = [](const auto& product) {
    product.add(mpz_popcount(product.exact.value(product.x).get_mpz_t()) > p / 4);
  };
  CHECK(trial.run<Failed>().kind == Failed::Kind::bad_device);
  CHECK(trial.device.squarings < 1000);

  trial.device.after_squaring = nullptr;
  trial.run_to(1260);
  CHECK(trial.device.squarings == 0);
  const Finished finished = trial.run();
  check_result(finished);
  CHECK(finished.result.fft_length == FaultyDevice::shortest);
  CHECK(trial.alerts.empty());
}

TEST_CASE("a lost device is started again, but not for ever") {
  Trial trial;
  trial.device.after_squaring = [&](const auto&) {
    if (trial.device.squarings % 2750 == 0) throw DeviceError("gone");  // The fourth time is in the proof.
  };
  check_result(trial.run());
  CHECK(trial.device.engines > 4);

  Trial hopeless;
  hopeless.at_iteration(3010, [](const auto&) { throw DeviceError("gone"); });
  CHECK_THAT(hopeless.run<Failed>().message, contains("gone"));
  CHECK(saved_fraction(hopeless.assignment, hopeless.options.folders) >= 2800.0 / p);
  CHECK(hopeless.device.engines == 3);
}

TEST_CASE("a fault that only proofs would meet is found before work starts") {
  Trial trial;
  trial.device.after_multiplying = [](const auto& product, unsigned uses) { product.add(uses > 1); };
  const auto failed = trial.run<Failed>();
  CHECK(failed.kind == Failed::Kind::bad_device);
  CHECK_THAT(failed.message, contains("self-test"));
  CHECK(trial.device.squarings < 20);
}

TEST_CASE("a stop at any stage loses nothing, and a copy of the folder carries on") {
  Trial trial;
  const uint64_t squarings = GENERATE(2, 30, 1300, 5000, 10'600, 11'000, 12'000);
  trial.device.after_squaring = [&](const auto&) {
    if (trial.device.squarings == squarings) trial.stop.request_stop();
  };
  trial.run<Interrupted>();
  CHECK(trial.files(".unverified").empty());
  CHECK(trial.files(".proof").empty());

  Trial elsewhere;
  fs::copy(trial.scratch.path(), elsewhere.scratch.path(), fs::copy_options::recursive);
  check_result(elsewhere.run());
  CHECK(elsewhere.device.squarings < 13'000 - std::min<uint64_t>(squarings, p));
  CHECK(elsewhere.alerts.empty());
}

TEST_CASE("a slow device stops without checking, and the check follows on resuming") {
  using namespace std::chrono_literals;
  Trial trial("PRP=44497");
  const bool wrong = GENERATE(false, true);
  trial.device.after_squaring = [&](const auto& product) {
    if (trial.device.squarings < 7) return;
    std::this_thread::sleep_for(100ms);
    product.add(wrong);
    if (trial.device.squarings == 12) trial.stop.request_stop();
  };
  trial.run<Interrupted>();
  CHECK(trial.device.squarings == 12);
  CHECK(trial.files(".unverified").size() == 1);

  trial.device.after_squaring = nullptr;
  trial.run_to(300);
  CHECK(trial.files(".unverified").empty());
  CHECK(CheckpointFiles(trial.folder(), 44'497).load(true, 300, {})->errors == (wrong ? 1U : 0U));
}

TEST_CASE("checkpoints are written as often as the setting says, and only the latest are kept") {
  Trial trial("PRP=523");
  trial.options.checkpoint_seconds = GENERATE(0, 3600);
  trial.run_to(110);
  CHECK(trial.files(".checkpoint").size() == (trial.options.checkpoint_seconds == 0 ? 3 : 1));
  CHECK(trial.files(".unverified").empty());
}

TEST_CASE("emptied checkpoints give way to an older one, or to a restart that is announced") {
  Trial trial;
  for (const uint64_t iteration : {9000, 9100, 9200}) trial.run_to(iteration);
  const size_t emptied = GENERATE(2, 3);
  for (size_t i = 0; i < emptied; ++i) fs::resize_file(trial.files(".checkpoint").at(2 - i), 0);
  check_result(trial.run());
  CHECK_THAT(trial.alerts, contains("damaged"));
  CHECK(contains("restarting").match(trial.alerts) == (emptied == 3));
  CHECK((trial.device.squarings > p) == (emptied == 3));
}

TEST_CASE("a checkpoint with any one byte changed is refused in favour of the one before") {
  Trial trial("PRP=127");
  trial.run_to(50);
  trial.run_to(100);
  const fs::path newest = trial.files(".checkpoint").back();
  const std::string intact = read_file(newest);
  for (size_t at = 0; at < intact.size(); ++at) {
    std::string bytes = intact;
    bytes[at] ^= 1;
    std::ofstream(newest) << bytes;
    CHECK(CheckpointFiles(trial.folder(), 127).load(true, 127, [](const auto&...) {})->chain.iteration == 50);
  }
}

TEST_CASE("a checkpoint that is intact but wrong gives way to an older one") {
  Trial trial;
  trial.run_to(1200);
  trial.run_to(1300);
  const CheckpointFiles files(trial.folder(), p);
  Checkpoint wrong = *files.load(true, p, {});
  wrong.chain.x += 1;
  files.save(wrong);
  check_result(trial.run());
}

TEST_CASE("a last checkpoint that is intact but wrong gives no result") {
  Trial trial;
  trial.run_to(9000);
  trial.run_to(p);
  const CheckpointFiles files(trial.folder(), p);
  Checkpoint wrong = *files.load(true, p, {});
  wrong.chain.x += 1;
  files.save(wrong);
  CHECK_THAT(trial.run<Failed>().message, contains("the last residue is wrong"));
  check_result(trial.run());
  CHECK(trial.device.squarings < 4000);
}

TEST_CASE("a checkpoint that cannot be read is passed over, but is no reason to restart") {
  Trial trial("PRP=523");
  fs::create_directories(trial.folder() / "0000000150.checkpoint");
  CHECK(trial.run<Failed>().kind == Failed::Kind::disk);
  trial.run_to(100);
  trial.run_to(200);
  CHECK_THAT(trial.alerts, contains("passing over") && !contains("restarting"));
  CHECK(trial.files(".checkpoint").size() == 3);
}

TEST_CASE("a checkpoint of a newer format is left alone") {
  Trial trial;
  const fs::path file = trial.folder() / "0000000100.checkpoint";
  write_sealed(file, {"checkpoint", 2}, {"from the future"});
  CHECK_THAT(trial.run<Failed>().message, contains("newer gimpsd"));
  CHECK(fs::exists(file));
}

TEST_CASE("a full disk leaves the old checkpoint, raises one alert, and saving resumes") {
  Trial trial;
  trial.run_to(1000);
  const std::string old_checkpoint = read_file(trial.files(".checkpoint").at(0));
  std::optional<FullDisk> full(std::in_place, 1000);
  trial.options.checkpoint_seconds = 0;
  bool kept = false;
  trial.at_iteration(9000, [&](const auto&) {
    if (!full) return;
    kept = read_file(trial.folder() / "0000001000.checkpoint") == old_checkpoint;
    full.reset();
  });
  check_result(trial.run());  // with residues that had to be recomputed
  CHECK(kept);
  CHECK_THAT(trial.alerts, contains("cannot save"));
  CHECK(std::ranges::count(trial.alerts, '\n') == 1);
  CHECK(trial.files(".new").empty());
}

TEST_CASE("a finished test that the disk has no room for is not thrown away") {
  Trial trial;
  SECTION("no room for the last checkpoint: it waits") {
    std::optional<FullDisk> full(std::in_place, 2000);
    trial.on_progress = [&](const Progress&) {
      const std::scoped_lock lock(trial.mutex);
      if (!trial.alerts.empty()) full.reset();
    };
    check_result(trial.run());
    CHECK_THAT(trial.alerts, contains("cannot save"));
  }
  SECTION("no room for the proof: it can be run again") {
    std::optional<FullDisk> full(std::in_place, 4000);
    CHECK(trial.run<Failed>().kind == Failed::Kind::disk);
    full.reset();
    check_result(trial.run());
    CHECK(trial.device.squarings < 2500);
  }
}

TEST_CASE("residues that are damaged or gone are recomputed, or the power is lowered") {
  Trial trial;
  trial.run_to(p);
  const std::vector<fs::path> residues = trial.files(".residue");
  REQUIRE(residues.size() == 7);
  SECTION("one is gone") {
    fs::remove(residues[3]);
    check_result(trial.run());
  }
  SECTION("some are damaged, cut short or misnamed") {
    flip_byte(residues[3], 500);
    fs::resize_file(residues[4], 10);
    fs::copy_file(residues[1], residues[5], fs::copy_options::overwrite_existing);
    check_result(trial.run());
    CHECK_THAT(trial.alerts, contains("damaged") && !contains("did not verify"));
  }
  SECTION("all are gone") {
    for (const fs::path& file : residues) fs::remove(file);
    check_result(trial.run());
  }
  SECTION("a higher power is wanted too late") {
    trial.options.proof_power = 6;
    check_result(trial.run(), 3);
  }
  SECTION("one is wrong under a good checksum") {
    write_sealed(residues[0], {"residue", 1}, {"10007 1251\n", to_bytes(5, p)});
    check_result(trial.run(), 2);
  }
  SECTION("the one that every power needs is wrong") {
    write_sealed(residues[3], {"residue", 1}, {"10007 5004\n", to_bytes(5, p)});
    check_result(trial.run(), 0);
    CHECK(trial.files(".proof").empty());
  }
}

TEST_CASE("an error while building the proof does not cost its power") {
  Trial trial;
  trial.run_to(p);
  trial.device.after_squaring = [&](const auto& product) { product.add(trial.device.squarings == 100); };
  check_result(trial.run());
  CHECK_THAT(trial.alerts, contains("did not verify"));
}

TEST_CASE("no residue is lost while their own folder cannot be written") {
  Trial trial;
  trial.options.folders.residues = "other-disk";
  replace_file(trial.scratch / "other-disk", "a file in the folder's way");
  trial.at_iteration(6000, [&](const auto&) { fs::remove(trial.scratch / "other-disk"); });
  trial.run_to(p);
  CHECK_THAT(trial.alerts, contains("keeping residues in"));
  CHECK(trial.files(".residue").size() == 7);
  CHECK(fs::exists(trial.scratch / "other-disk/prp-10007/0000008757.residue"));
  const uint64_t stored = residue_bytes(trial.assignment, trial.options.folders);
  CHECK((stored > 7 * byte_size(p) && stored <= disk_needed(p, 3).residues));

  trial.device.after_squaring = nullptr;
  check_result(trial.run());
  CHECK(trial.device.squarings < 2500);
  remove_files(trial.assignment, trial.options.folders);
  CHECK(fs::is_empty(trial.scratch / "other-disk"));
  CHECK(fs::is_empty(trial.scratch / "work"));
  CHECK(trial.files(".proof").size() == 1);
}

TEST_CASE("a finished job gives the same result and proof again, wherever it was killed") {
  Trial trial;
  trial.options.fault_at = 500;
  const Finished first = trial.run();
  const std::string proof = read_file(first.proof);
  const auto check_again = [&](uint64_t most_squarings) {
    Finished again = trial.run();
    again.result.time = first.result.time;
    CHECK(again.result == first.result);
    CHECK(read_file(again.proof) == proof);
    CHECK(trial.device.squarings <= most_squarings);
  };

  fs::rename(first.proof, trial.folder() / "draft");  // before the proof was noted
  fs::remove(trial.folder() / "finished");
  check_again(2500);
  trial.options.proof_power = 2;                      // From here on, the setting makes no difference.
  fs::rename(first.proof, trial.folder() / "draft");  // before it was moved
  check_again(0);
  check_again(0);
  flip_byte(first.proof, 100);
  check_again(2500);
}

TEST_CASE("a running job can be neither run again nor removed") {
  Trial trial;
  std::optional<Outcome> second;
  trial.at_iteration(5000, [&](const auto&) {
    second = run(trial.assignment, *gmp::device(), trial.options, {}, {});
    remove_files(trial.assignment, trial.options.folders);
  });
  check_result(trial.run());
  CHECK(std::get<Failed>(*second).kind == Failed::Kind::in_use);
  CHECK(trial.device.squarings < 13'000);
}

TEST_CASE("progress runs through the test and then the proof") {
  Trial trial;
  std::vector<Progress> reports;
  trial.on_progress = [&](const Progress& progress) { reports.push_back(progress); };
  trial.run();
  CHECK(reports.front().stage == "PRP");
  CHECK(reports.back().stage == "proof");
  CHECK(std::ranges::is_sorted(reports, {}, [](const Progress& one) { return one.fraction + (one.stage == "proof"); }));
}

TEST_CASE("the closing check is part of the progress and the ETA") {
  using namespace std::chrono_literals;
  Trial trial;
  trial.device.after_squaring = [](const auto&) { std::this_thread::sleep_for(5ms); };
  std::vector<Progress> checking;
  trial.on_progress = [&](const Progress& progress) {
    if (progress.iteration == 21) checking.push_back(progress);
  };
  trial.run_to(21);  // The check takes 39 squarings.
  REQUIRE_FALSE(checking.empty());
  CHECK((checking.front().fraction > 0.35 && checking.front().fraction < 1));
  CHECK(checking.front().eta_seconds > 0);
}

TEST_CASE("a CERT gives the published hash") {
  Trial trial(cert_line + "9973,-1,312");
  CHECK(trial.run<Failed>().kind == Failed::Kind::bad_work);
  CHECK_THROWS_AS(store_cert_start(trial.assignment, trial.options.folders, "short"), std::invalid_argument);
  CHECK_THROWS_AS(store_cert_start(trial.assignment, trial.options.folders, to_bytes(0, 9973)), std::invalid_argument);
  store_cert_start(trial.assignment, trial.options.folders, to_bytes(3, 9973));
  CHECK(std::get<primenet::CertResult>(trial.run().result.outcome) ==
        primenet::CertResult{"8876ed8c69dbd351400fd076cda5d536acb74b3a61dd478f7bc8678d1b371e75", 312});

  flip_byte(trial.folder() / "start", 100);
  CHECK_THAT(trial.run<Failed>().message, contains("damaged"));
  CHECK_FALSE(has_cert_start(trial.assignment, trial.options.folders));
}

TEST_CASE("a CERT survives a flipped bit and a stop") {
  Trial trial(cert_line + "10007,-1,1234");
  const mpz_class start = iterate(p, 99, 7);
  store_cert_start(trial.assignment, trial.options.folders, to_bytes(start, p));
  trial.options.fault_at = 100;
  trial.device.after_squaring = [&](const auto&) {
    if (trial.device.squarings == 1100) trial.stop.request_stop();
  };
  trial.run<Interrupted>();
  const Finished finished = trial.run();
  CHECK(trial.device.squarings < 800);
  CHECK(finished.result.gerbicz_errors == 1);
  CHECK(std::get<primenet::CertResult>(finished.result.outcome).sha3_hash == cert_hash(iterate(p, 1234, start), p));
}

TEST_CASE("the files of version 1 are still read") {
  const auto [line, answer] = GENERATE(table<std::string, std::string>({
      {"PRP=523", "cdb957ea49dadce8313ab9b935605e21"},  // stopped part-way
      {"PRP=521", "d1e3ffe42325f540a25865eb6768f9e5"},  // killed before its proof was moved
      {cert_line + "523,-1,200", "dfe989b679d1fc147eb2d59fb90a1a47f990292c031d80fcc717d6c89f581ff8"},
  }));
  Trial trial(line);
  fs::copy(GIMPSD_SOURCE_DIR "/tests/samples/job", trial.scratch / "work", fs::copy_options::recursive);
  uint64_t first_iteration = ~0UL;
  trial.on_progress = [&](const Progress& progress) {
    first_iteration = std::min(first_iteration, progress.iteration);
  };
  CHECK_THAT(to_line(trial.run().result), contains(answer));
  CHECK(trial.alerts.empty());
  if (line.starts_with("PRP")) CHECK(first_iteration >= 300);
}
