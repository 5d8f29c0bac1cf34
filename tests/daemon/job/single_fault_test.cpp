// After any single fault, every kind of work gives the right result. The faults are random, from fixed seeds.
#include <fmt/core.h>
#include <zlib.h>

#include <map>
#include <random>

#include "daemon/job/checkpoint_files.h"
#include "tests/daemon/job/prp_trial.h"

using namespace gimpsd;
using namespace gimpsd::job;
using prp_trial::cert_line;
namespace fs = std::filesystem;

namespace {

struct FaultCase {
  std::string line;
  std::string answer;   // a part of its result line
  uint64_t iterations;  // in all its stages, or a few less
  unsigned proof_power = 0;
};

// These are too small for the faulty device, and so are quick.
std::vector<FaultCase> small_kinds() {
  const std::string res64 = low_hex(fermat_residue(iterate(1307, 1307), 1307), 64);
  return {
      {"PRP=1307", res64, 1307},
      {"PRP=1279", R"("status":"P")", 1279},
      {"PRP=1307", res64, 1307 + 8 + 160, 3},
      {cert_line + "1307,-1,600", cert_hash(iterate(1307, 600), 1307), 600},
      {"Test=1279", R"("status":"P")", 1277},
      {"Test=523", "42154e4ab2f76faf", 521},
      {"Pminus1=1,2,1217,-1,1000,1", R"(["1045741327"],"b1":1000,")", 1440},
      {"Pminus1=1,2,1307,-1,1000,30000", R"(["101286184577"],"b1":1000,"b2":30000,)", 1440 + 3000},
      {R"(Pplus1=1,2,1439,-1,421,11299,2,"2879,46049,172681")", R"(["802732845007"],"b1":421,"b2":11299,)",
       600 + 10'800},
      {"Pplus1=1,2,1277,-1,300,1,3", R"("NF","exponent":1277,"worktype":"P+1","b1":300,)", 430},
      {"ECM2=1,2,1471,-1,432,1000,1,9", R"(["652662073639"],"b1":432,"b2":1000,)", 600 + 560},
      {"ECM2=1,2,1277,-1,30,200,6", R"("NF","exponent":1277,"worktype":"ECM","b1":30,"b2":200,)", 40 + 170 + 40 + 170},
      {"Factor=11329,28,29", R"("factors":["445614887"])", 4600}};
}

struct KindTrial : Trial {
  explicit KindTrial(FaultCase of) : Trial(of.line), kind(std::move(of)) {
    options.proof_power = kind.proof_power;
    if (kind.line.starts_with("ECM")) options.memory_gib = 0.01;  // for a full batch
    if (is_cert(assignment)) download_start();
  }

  void download_start() const { store_cert_start(assignment, options.folders, to_bytes(3, assignment.exponent)); }

  primenet::Result finish() {
    const Finished finished = run();
    CHECK_THAT(to_line(finished.result), contains(kind.answer));
    return finished.result;
  }

  FaultCase kind;
};

// As if it had flipped before the file was written, so that the CRC is good. The first line is spared.
void flip_under_the_crc(const fs::path& file, uint64_t random, bool in_the_numbers = false) {
  std::string bytes = read_file(file);
  bytes.resize(bytes.size() - 8);
  const size_t begin = bytes.find('\n') + 1;
  const size_t end = in_the_numbers ? std::min(bytes.size(), bytes.find('\n', begin)) : bytes.size();
  char& byte = bytes.at(begin + random / 8 % (end - begin));
  byte = static_cast<char>(byte ^ 1 << random % 8);
  replace_file(file,
               fmt::format("{}{:08x}", bytes, ::crc32_z(0, reinterpret_cast<Bytef*>(bytes.data()), bytes.size())));
}

void flip_in_the_residue(const fs::path& file, uint32_t p) {
  const std::string bytes = read_file(file);
  const size_t numbers = bytes.find('\n') + 1;
  flip_under_the_crc(file, 8 * (bytes.find('\n', numbers) + 1 - numbers) + p / 2);
}

}  // namespace

TEST_CASE("an injected fault is found, in any stage of any kind of work") {
  const FaultCase kind = GENERATE(from_range(small_kinds()));
  std::mt19937_64 random(1);
  for (int round = 0; round < 16; ++round) {
    KindTrial trial(kind);
    // The first rounds go to the proof, which is a small part of the iterations.
    const uint64_t from = kind.proof_power > 0 && round < 8 ? 1308 : 0;
    trial.options.fault_at = from + random() % (from > 0 && round < 4 ? 8 : kind.iterations - from);
    trial.options.fault_seed = random();
    CAPTURE(kind.line, *trial.options.fault_at, *trial.options.fault_seed);
    const primenet::Result result = trial.finish();
    if (const auto* prp = std::get_if<primenet::PrpResult>(&result.outcome)) {
      CHECK(prp->proof.value_or(primenet::ProofSummary{}).power == kind.proof_power);
    }
    // The proof's verification counts no errors.
    if (kind.proof_power > 0 && *trial.options.fault_at > 1307 + 8) continue;
    const bool noticed = error_code(result) != "00000000" || !trial.alerts.empty() || trial.device.searchers > 1;
    CHECK(noticed);
  }
}

TEST_CASE("a wrong product anywhere on the device leaves the result right") {
  const FaultCase kind =
      GENERATE(FaultCase{"PRP=11213", R"("status":"P")", 11'213}, FaultCase{"Test=11213", R"("status":"P")", 22'422},
               FaultCase{R"(Pminus1=1,2,11171,-1,100,6000,"22343")", "501913031", 900},
               FaultCase{R"(Pplus1=1,2,10631,-1,268,1000,1,"531551")", "31946920433", 1500},
               FaultCase{R"(ECM2=1,2,10009,-1,71,13297,1,8,"35311753")", "104272300687", 3000});
  std::mt19937_64 random(2);
  for (int round = 0; round < 8; ++round) {
    KindTrial trial(kind);
    uint64_t products_left = 1 + random() % kind.iterations;
    CAPTURE(kind.line, products_left);
    const auto strike = [&](const FaultyDevice::Product& product, const auto&...) {
      if (--products_left != 0) return;
      product.x = product.exact.make(product.exact.value(product.x) ^ mpz_class(1) << random() % 11'000);
    };
    trial.device.after_squaring = strike;
    trial.device.after_multiplying = strike;
    trial.device.after_a_difference = strike;
    if (kind.line.starts_with("Pplus1") || kind.line.starts_with("ECM")) trial.device.after_a_batch = strike;
    trial.finish();
    CHECK(products_left > UINT32_MAX);  // It has passed 0.
  }
}

TEST_CASE("a bit that flipped in any file before it was written leaves the result right") {
  const FaultCase kind = GENERATE(from_range(small_kinds()));
  std::mt19937_64 random(3);
  for (int round = 0; round < 16; ++round) {
    KindTrial trial(kind);
    trial.options.checkpoint_seconds = round % 2 == 0 ? 0.002 : 3600;  // several checkpoints, or one
    if (round % 4 < 2 && !kind.line.starts_with("Factor")) {
      trial.on_progress = [&, reports = 2 + random() % 7](const Progress&) mutable {
        if (--reports == 0) trial.stop.request_stop();
      };
      trial.run<Interrupted>();
      trial.on_progress = nullptr;
    } else {
      trial.finish();
      if (round % 8 < 4) fs::remove(trial.folder() / "result");  // P-1 was killed before it wrote that.
    }

    // Of each kind of file, the newest.
    std::map<fs::path, fs::path> newest;
    for (const fs::path& file : fs::recursive_directory_iterator(trial.folder())) {
      if (!fs::is_regular_file(file) || file.extension() == ".residue") continue;
      fs::path& latest = newest[file.has_extension() ? file.parent_path() / file.extension() : file];
      latest = std::max(latest, file);
    }
    const fs::path file = std::next(newest.begin(), static_cast<int>(random() % newest.size()))->second;
    const uint64_t bit = random();
    CAPTURE(kind.line, round, file, bit);
    flip_under_the_crc(file, bit, round % 3 == 0);
    if (file.filename() == "start") {
      CHECK_THAT(trial.run<Failed>().message, contains("damaged"));
      trial.download_start();
    }
    trial.finish();
  }
}

TEST_CASE("a prime's last checkpoint is checked, though there is no proof") {
  KindTrial trial({"PRP=19937", R"("status":"P")"});
  trial.run_to(19'000);
  trial.finish();
  flip_in_the_residue(trial.files(".checkpoint").back(), 19'937);
  CHECK(trial.finish().gerbicz_errors == 1);
  CHECK_THAT(trial.alerts, contains("iteration 19937 is damaged") && contains("going back to 19000"));
}

TEST_CASE("a test whose only checkpoint is wrong starts again at the same length, and never loads it again") {
  KindTrial trial({"PRP=11213", R"("status":"P")"});
  trial.device.longest = 3 * FaultyDevice::shortest;
  trial.run_to(5000);
  flip_in_the_residue(trial.files(".checkpoint").at(0), 11'213);
  trial.at_iteration(1000, [&](const auto&) { trial.stop.request_stop(); });
  trial.run<Interrupted>();
  CHECK_THAT(trial.alerts, contains("restarting from the beginning"));
  CHECK(CheckpointNames(trial.folder()).iterations(true).at(0) < 5000);

  trial.device.after_squaring = nullptr;
  const primenet::Result result = trial.finish();
  CHECK(result.gerbicz_errors == 1);
  CHECK(result.fft_length == FaultyDevice::shortest);
}

TEST_CASE("P-1 finds its factor though stage 1's last checkpoint is wrong") {
  KindTrial trial({"Pminus1=N/A,1,2,11887,-1,5000,1500000", "167258363353"});
  trial.on_progress = [&](const Progress& progress) {
    if (progress.stage_name() == "S2") trial.stop.request_stop();
  };
  trial.run<Interrupted>();
  trial.on_progress = nullptr;
  flip_in_the_residue(trial.files(".checkpoint").at(0), 11'887);
  trial.finish();
  CHECK_THAT(trial.alerts, contains("damaged"));
}
