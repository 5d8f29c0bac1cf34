// Proofs that wait for their upload, and the residues that they were made from.
#include <random>
#include <thread>

#include "daemon/store/parity.h"
#include "tests/daemon/store/on_disk.h"

using namespace gimpsd;
using namespace gimpsd::store;
namespace fs = std::filesystem;

TEST_CASE("parity mends a flipped bit, a run of damage or a lost end, and never makes content up") {
  std::mt19937 random(4);
  const Scratch scratch;
  const size_t size = GENERATE(1U, 4096U, 4097U, 1'000'003U);
  std::string content(size, '\0');
  for (char& c : content) c = static_cast<char>(random());
  write_parity(scratch / "parity", content);
  CHECK(fs::file_size(scratch / "parity") < size / 30 + 4200);

  for (int round = 0; round < 20; ++round) {
    std::string damaged = content;
    char& byte = damaged[random() % size];
    byte = static_cast<char>(byte ^ (1 << random() % 8));
    REQUIRE((mend(damaged, scratch / "parity") == content));
    damaged = content;
    damaged.replace(random() % (size - size / 40), size / 40 * (size > 5000), size / 40 * (size > 5000), 'x');
    REQUIRE((mend(damaged, scratch / "parity") == content));
  }
  CHECK((mend(content.substr(0, size - 1), scratch / "parity") == content));
  CHECK(mend(std::string(size, 'x'), scratch / "parity").has_value() == (size <= 4096));
}

TEST_CASE("the sample of parity is read") {
  const std::string proof = read_file(GIMPSD_SOURCE_DIR "/tests/samples/job/prp-521/draft");
  CHECK(mend("X" + proof.substr(1), GIMPSD_SOURCE_DIR "/tests/samples/parity-1") == proof);
}

TEST_CASE_METHOD(OnDisk, "a waiting proof has parity until it is delivered, which mends a bit anywhere in it") {
  const std::string proof = read_file(GIMPSD_SOURCE_DIR "/tests/samples/job/prp-521/draft");
  const fs::path file = scratch / "proofs/9973-5.proof";
  replace_file(file, proof);
  primenet::Result proved = result;
  std::get<primenet::PrpResult>(proved.outcome).proof->md5 = md5_hex(proof);
  store.commit(work, proved, "");
  const ResultRecord record = *take_snapshot().open_results->begin();
  fs::remove_all(scratch / "parity");  // as the last release left it
  Store(database, folder).take_snapshot(Store::Depth::quick);

  for (size_t place = 0; place < proof.size(); place += place < 60 ? 1 : 37) {
    std::string damaged = proof;
    damaged[place] ^= 1;
    std::ofstream(file) << damaged;
    REQUIRE(folder.repair_proof(record));
    REQUIRE(read_file(file) == proof);
  }
  store.set_delivery(record.id, Delivery::uploaded, "");
  take_snapshot();
  CHECK(fs::is_empty(scratch / "parity"));
  CHECK_FALSE(folder.repair_proof(record));
}

TEST_CASE("a step that is slow to fail is not tried again at once, and its failure stands meanwhile") {
  SlowRetry retry;
  int tries = 0;
  const auto step = [&] {
    ++tries;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    throw std::runtime_error("no room");
  };
  for (int attempt = 0; attempt < 3; ++attempt) CHECK_THROWS_WITH(retry.run(step), "no room");
  CHECK(tries == 1);
}

TEST_CASE("a prime's residues go once it has its proof, wherever they are") {
  const std::string residue_dir = GENERATE("", "elsewhere");
  OnDisk disk({.storage = {.residue_dir = residue_dir}});
  replace_file(disk.scratch / "work/prp-9973/1.checkpoint", "");
  replace_file(disk.scratch / (residue_dir.empty() ? "work" : residue_dir) / "prp-9973/1.residue", "");
  primenet::Result prime = result;
  std::get<primenet::PrpResult>(prime.outcome).probable_prime = true;
  disk.store.commit(work, prime, "");
  disk.take_snapshot();
  CHECK(fs::exists(disk.scratch / "primes/prp-9973/1.checkpoint"));
  for (const fs::path& file : fs::recursive_directory_iterator(disk.scratch.path()))
    CHECK(file.extension() != ".residue");
}

TEST_CASE("residues go once their test has had no line for a month, and no others") {
  const std::string place = GENERATE("work", "elsewhere");
  OnDisk disk({.storage = {.residue_dir = "elsewhere"}});
  disk.save("PRP=1,2,521,-1,99,1\n# PRP=523\n");
  for (const auto& [name, days] : {std::pair("prp-521", 31), {"prp-523", 31}, {"prp-541", 29}, {"photos", 31}}) {
    const fs::path folder = disk.scratch / place / name;
    for (const char* file : {"1.residue", "1.checkpoint"}) replace_file(folder / file, "");
    fs::last_write_time(folder, fs::file_time_type::clock::now() - std::chrono::days(days));
  }
  disk.folder.remove_abandoned_residues(*disk.take_snapshot().worktodo);
  for (const std::string name : {"prp-521", "prp-523", "prp-541", "photos"}) {
    CHECK(fs::exists(disk.scratch / place / name / "1.residue") == (name != "prp-523"));
    CHECK(fs::exists(disk.scratch / place / name / "1.checkpoint"));
  }
}
