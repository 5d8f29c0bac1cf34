#include "daemon/service/machine.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <thread>

namespace gimpsd::service {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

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
  return {.user = settings.user,
          .computer = settings.computer.empty() ? short_host : settings.computer,
          .processor = device.name,
          .cores = std::max(std::thread::hardware_concurrency(), 1U),
          .memory_mib = (device.kind == DeviceInfo::Kind::gmp ? host_bytes : device.memory_bytes) >> 20};
}

}  // namespace gimpsd::service
