// What the short scenarios on a virtual farm share.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>

#include "tests/support/catch.h"
#include "tests/support/virtual_farm.h"

namespace scenario {

using namespace gimpsd;
using namespace std::chrono_literals;
using control::Verb;
using service::Ending;
using service::Seconds;
using status::AlertKind;
using status::DeviceState;
using std::chrono::days;
using Failure = job::Failed::Kind;
using State = VirtualPrimeNet::Lease::State;

// The first primes above 140 million, in the order in which the virtual server hands them out.
inline constexpr uint32_t first = 140'000'041;
inline constexpr uint32_t second = 140'000'053;
inline constexpr uint32_t third = 140'000'059;
inline const std::string three_tests = "PRP=140000041\nPRP=140000053\nPRP=140000059\n";

inline std::string test_of(uint32_t exponent) { return "PRP=N/A,1,2," + std::to_string(exponent) + ",-1\n"; }

struct OfflineFarm : VirtualFarm {
  explicit OfflineFarm(size_t count, const std::string& lines = three_tests) : VirtualFarm(count) {
    go_offline();
    write_worktodo(lines);
  }
};

// For VirtualPrimeNet::overrule.
template <typename Refused>
auto refuse(primenet::ServerCode code, unsigned times = UINT_MAX) {
  return [code, times](const primenet::Request& request) mutable -> std::optional<primenet::Reply> {
    if (!std::holds_alternative<Refused>(request) || times == 0) return std::nullopt;
    --times;
    return primenet::Reply{code, "as the test wishes"};
  };
}

inline status::Device shown(VirtualFarm& farm, size_t device) { return farm.service().report().devices.at(device); }

inline void restart(VirtualFarm& farm) {
  farm.crash();
  farm.boot();
  farm.time.pass(1min);
}

}  // namespace scenario
