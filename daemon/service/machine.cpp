#include "daemon/service/machine.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <thread>

namespace gimpsd::service {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

// The threads of one core have the same list of siblings.
unsigned physical_cores(unsigned threads) {
  std::set<std::string> cores;
  for (unsigned thread = 0; thread < threads; ++thread) {
    std::string siblings = std::to_string(thread);
    std::ifstream("/sys/devices/system/cpu/cpu" + siblings + "/topology/thread_siblings_list") >> siblings;
    cores.insert(siblings);
  }
  return static_cast<unsigned>(cores.size());
}

unsigned cache_kib(int level) { return static_cast<unsigned>(std::max(::sysconf(level), 0L) >> 10); }

}  // namespace

std::string machine_identity() {
  std::string id;
  std::ifstream("/etc/machine-id") >> id;
  return id + " " + host_name();
}

primenet::RegisterComputer describe_computer(const config::PrimeNetSettings& settings, const DeviceInfo& device) {
  const std::string host = host_name();
  const std::string short_host = host.substr(0, std::min<size_t>(host.find('.'), 20));
  const uint64_t host_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  const unsigned threads = std::max(std::thread::hardware_concurrency(), 1U);
  const unsigned cores = physical_cores(threads);
  return {.user = settings.user,
          .computer = settings.computer.empty() ? short_host : settings.computer,
          .processor = device.name,
          .cores = cores,
          .threads_per_core = threads / cores,
          .memory_mib = (device.kind == DeviceInfo::Kind::gmp ? host_bytes : device.memory_bytes) >> 20,
          .clock_mhz = device.clock_mhz > 0 ? device.clock_mhz : primenet::RegisterComputer{}.clock_mhz,
          .l1_kib = cache_kib(_SC_LEVEL1_DCACHE_SIZE),
          .l2_kib = cache_kib(_SC_LEVEL2_CACHE_SIZE)};
}

}  // namespace gimpsd::service
