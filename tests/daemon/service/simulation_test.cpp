// A season of a large farm on a virtual clock, with seeded misfortunes.
#include <algorithm>
#include <random>
#include <set>

#include "tests/support/catch.h"
#include "tests/support/virtual_farm.h"

using namespace gimpsd;
using namespace gimpsd::primenet;
using namespace std::chrono_literals;
using service::Seconds;
using std::chrono::days;
using State = VirtualPrimeNet::Lease::State;

TEST_CASE("64 devices for 90 days, with outages, lost replies, expiries, crashes and a full disk") {
  constexpr unsigned seed = 1;
  std::mt19937 random(seed);
  const auto up_to = [&](Seconds most) { return most * std::uniform_real_distribution()(random); };
  constexpr Seconds span = days(90);

  VirtualFarm farm(64, seed);
  farm.tick = 10min;
  for (auto& device : farm.devices) device.per_test = 20h + up_to(60h);
  farm.primenet.tests_on_offer = farm.primenet.certs_on_offer = 1'000'000;
  farm.primenet.lost_share = 0.005;
  const auto for_a_while = [&](Seconds longest, const std::function<void(bool)>& set) {
    const Seconds start = days(1) + up_to(span - days(4));
    farm.time.after(start, [set] { set(true); });
    farm.time.after(start + up_to(longest), [set] { set(false); });
  };
  for (int i = 0; i < 8; ++i) for_a_while(i ? 8h : 48h, [&](bool on) { farm.primenet.down = on; });
  for (int i = 0; i < 4; ++i) for_a_while(12h, [&](bool on) { farm.fill_disk(on); });
  for (int i = 0; i < 150; ++i) {
    farm.time.after(up_to(span), [&, state = i % 2 ? State::expired : State::unneeded] {
      if (farm.primenet.leases.size() < 150) return;
      auto& lease = std::next(farm.primenet.leases.rbegin(), static_cast<long>(random() % 150))->second;
      if (lease.state == State::held) lease.state = state;
    });
  }
  // A crash at a random time would find the service asleep, so most come while a request is under way.
  unsigned crashes = 0;
  const auto crash = [&] {
    ++crashes;
    farm.crash();
    farm.time.after(30s, [&] { farm.boot(); });
  };
  farm.primenet.overrule = [&](const Request& request) {
    const bool matters = !std::holds_alternative<ReportProgress>(request);
    if (matters && random() % 250 == 0) farm.time.in_process(290ms + up_to(40ms), crash);
    return std::optional<Reply>();
  };

  farm.boot();
  farm.time.pass(span);
  Seconds busy{0};
  for (const auto& device : farm.devices) busy += device.busy;
  for (const auto& [slot, job] : farm.jobs) busy += farm.time.now() - job.started;
  const double busy_share = busy / (64 * span);
  farm.primenet.tests_on_offer = farm.primenet.certs_on_offer = 0;
  farm.time.pass(days(12));

  std::set<uint32_t> computed;
  for (const auto& [exponent, when] : farm.finished) computed.insert(exponent);
  std::multiset<uint32_t> recorded;
  std::set<uint32_t> with_proof;
  for (const std::string& line : farm.folder.results) {
    const Result result = parse_result(line);
    recorded.insert(result.exponent);
    if (std::holds_alternative<PrpResult>(result.outcome)) with_proof.insert(result.exponent);
  }
  CAPTURE(seed, crashes, computed.size(), recorded.size(), farm.primenet.results.size(), farm.primenet.visits.size());
  CHECK(busy_share > 0.99);
  CHECK(crashes > 10);
  CHECK(computed.size() > 2000);
  CHECK(farm.primenet.count(State::expired) > 10);
  CHECK(std::ranges::equal(recorded, computed));
  CHECK((farm.primenet.results == computed));
  CHECK((farm.primenet.proofs == with_proof));
  CHECK(farm.primenet.count(State::held) == 0);
  CHECK(farm.folder.lines->find([](const Assignment&) { return true; }) == nullptr);
  CHECK(farm.database.open_results().empty());
  CHECK(farm.folder.proofs.empty());
}
