// How the room on the disk is shared among proofs, played on a virtual clock.
#include "tests/daemon/service/scenario.h"

using namespace scenario;

TEST_CASE("the running tests' proofs fit the disk together") {
  constexpr uint64_t gib = uint64_t{1} << 30;
  struct Case {
    uint64_t free_gib;
    std::optional<double> max_gib;
    unsigned power;  // a residue of these exponents has 17.5 MB
  };
  const auto [free_gib, max_gib, power] =
      GENERATE(Case{100, {}, 10}, Case{40, {}, 9}, Case{100, 20, 8}, Case{1, {}, 0});
  VirtualFarm farm(3);
  farm.go_offline();
  farm.folder.files.free_bytes = free_gib * gib;
  farm.setup.settings.storage.max_gib = max_gib;
  farm.write_worktodo(test_of(first) + test_of(second) + test_of(third));
  farm.boot();
  farm.time.pass(1min);
  REQUIRE(farm.starts.size() == 3);
  for (const service::Start& start : farm.starts) CHECK(start.proof_power == power);
}

TEST_CASE("a test gets the room that the one before it frees") {
  VirtualFarm farm(1);
  farm.go_offline();
  farm.folder.files = {.free_bytes = uint64_t{3} << 30, .jobs = {{"prp-140000041", {0.99, uint64_t{17} << 30}}}};
  farm.write_worktodo(test_of(first) + test_of(second));
  farm.boot();
  farm.time.pass(1h);
  REQUIRE(farm.starts.size() == 2);
  for (const service::Start& start : farm.starts) CHECK(start.proof_power == 10);
}

TEST_CASE("a test that began short of room takes a higher power once there is room, if that still pays") {
  struct Case {
    uint64_t free_gib;  // at first
    Seconds until_room;
    std::vector<unsigned> powers;
  };
  // A test takes 10 hours. At power 8, the 2/256 of it within which recomputing pays are 4.7 minutes.
  const Case c = GENERATE(Case{0, 1min, {0, 10}}, Case{0, 9h, {0, 10}}, Case{6, 1min, {8, 10}}, Case{6, 10min, {8}});
  CAPTURE(c.free_gib, c.until_room.count());
  VirtualFarm farm(1);
  farm.go_offline();
  farm.folder.files.free_bytes = c.free_gib << 30;
  farm.write_worktodo(test_of(first));
  farm.boot();
  farm.time.pass(c.until_room);
  CHECK(farm.starts.size() == 1);
  farm.folder.files.free_bytes = uint64_t{100} << 30;
  farm.time.pass(10h + 1min - c.until_room);

  std::vector<unsigned> powers(farm.starts.size());
  std::ranges::transform(farm.starts, powers.begin(), &service::Start::proof_power);
  CHECK(powers == c.powers);
  CHECK(farm.finished.contains(first));
}
