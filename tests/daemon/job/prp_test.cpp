// PRP tests and CERTs as whole jobs, and what they do when the arithmetic or the device goes wrong.
#include <thread>

#include "tests/daemon/job/prp_trial.h"

using namespace prp_trial;
namespace fs = std::filesystem;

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
  CHECK(finished.result.aid == trial.assignment.aid);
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
  CHECK(trial.device.squarings < 5000 + 2 * 400 + 500);  // Two intervals are repeated, and checks take the rest.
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
  CHECK(trial.device.squarings < 50);  // for the check of the checkpoint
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

TEST_CASE("an error while building the proof does not cost its power") {
  Trial trial;
  trial.run_to(p);
  trial.device.after_squaring = [&](const auto& product) { product.add(trial.device.squarings == 100); };
  check_result(trial.run());
  CHECK_THAT(trial.alerts, contains("did not verify"));
}

TEST_CASE("progress runs through the test and then the proof") {
  Trial trial;
  std::vector<Progress> reports;
  trial.on_progress = [&](const Progress& progress) { reports.push_back(progress); };
  trial.run();
  CHECK(reports.front().stage_name() == "PRP");
  CHECK(reports.back().stage_name() == "proof");
  CHECK(std::ranges::is_sorted(reports, {},
                               [](const Progress& one) { return one.fraction + (one.stage_name() == "proof"); }));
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
  CHECK(checking.front().fraction > 0.35);
  CHECK(checking.front().fraction < 1);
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
