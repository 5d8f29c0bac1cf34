#include "daemon/devices/machine.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <thread>

namespace gimpsd {
namespace {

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

struct Caches {
  unsigned l1_kib = 0;
  unsigned l2_kib = 0;
  unsigned l3_kib = 0;
};

// A GPU's local memory is reported as its L1 cache. Some drivers give the L1 cache as the global memory cache, so a
// size that is no larger than the local memory leaves the L2 cache unknown.
Caches caches_of(const DeviceInfo& device) {
  if (device.kind != DeviceInfo::Kind::gpu)
    return {cache_kib(_SC_LEVEL1_DCACHE_SIZE), cache_kib(_SC_LEVEL2_CACHE_SIZE), cache_kib(_SC_LEVEL3_CACHE_SIZE)};
  const uint64_t l2_bytes = device.cache_bytes > device.local_memory_bytes ? device.cache_bytes : 0;
  return {static_cast<unsigned>(device.local_memory_bytes >> 10), static_cast<unsigned>(l2_bytes >> 10)};
}

// Some drivers make a UUID of the model and the PCI address, padded with zeros, which every such machine would share.
bool is_unique(const DeviceInfo& device) {
  return device.kind == DeviceInfo::Kind::gpu && !device.uuid.empty() && std::ranges::count(device.uuid, '0') < 12;
}

std::string id_of(const Machine& machine) { return machine.name.substr(0, machine.name.find(' ')); }

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

uint64_t host_memory_bytes() { return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE); }

bool Machine::is_same_as(const Machine& earlier) const {
  if (name == earlier.name) return true;
  if (gpus.empty() || earlier.gpus.empty()) return !id_of(*this).empty() && id_of(*this) == id_of(earlier);
  return std::ranges::any_of(gpus, [&](const std::string& uuid) { return earlier.gpus.contains(uuid); });
}

Machine this_machine(const std::vector<DeviceInfo>& devices) {
  std::string id;
  std::ifstream("/etc/machine-id") >> id;
  Machine machine{id + " " + host_name()};
  for (const DeviceInfo& device : devices) {
    if (is_unique(device)) machine.gpus.insert(device.uuid);
  }
  return machine;
}

primenet::RegisterComputer describe_computer(const config::PrimeNetSettings& settings, const DeviceInfo& device) {
  const std::string host = host_name();
  const std::string short_host = host.substr(0, std::min<size_t>(host.find('.'), 20));
  const unsigned threads = std::max(std::thread::hardware_concurrency(), 1U);
  const unsigned cores = physical_cores(threads);
  const Caches caches = caches_of(device);
  return {.user = settings.user,
          .computer = settings.computer.empty() ? short_host : settings.computer,
          .processor = device.name,
          .cores = cores,
          .threads_per_core = threads / cores,
          .memory_mib = (device.kind == DeviceInfo::Kind::gmp ? host_memory_bytes() : device.memory_bytes) >> 20,
          .clock_mhz = device.clock_mhz > 0 ? device.clock_mhz : primenet::RegisterComputer{}.clock_mhz,
          .l1_kib = caches.l1_kib,
          .l2_kib = caches.l2_kib,
          .l3_kib = caches.l3_kib};
}

}  // namespace gimpsd
