#include "daemon/job/host_memory.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "engine/math/numbers.h"

namespace gimpsd::job {
namespace fs = std::filesystem;
namespace {

struct Usage {
  uint64_t mapped = 0, resident = 0;
};

// The usage is measured once, when the first job starts. Memory that other jobs hold later will be freed again, so it
// must not cause an assignment to be refused for good.
Usage usage_without_jobs() {
  static const Usage usage = [] {
    Usage pages;
    std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident;
    const auto page = static_cast<uint64_t>(::sysconf(_SC_PAGESIZE));
    return Usage{pages.mapped * page, pages.resident * page};
  }();
  return usage;
}

// Adds the limits of the process's control groups and of all their ancestors. A line of /proc/self/cgroup has the form
// ID:CONTROLLERS:PATH, and in version 2 it names no controllers.
void add_control_groups(std::vector<MemoryLimit>& limits, const fs::path& root, uint64_t in_use) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(std::getline(std::getline(lines, id, ':'), controllers, ':'), path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    const char* name = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
    for (fs::path group = path;; group = group.parent_path()) {
      const fs::path file = root / "sys/fs/cgroup" / controllers / group.relative_path() / name;
      if (uint64_t bytes = 0; std::ifstream(file) >> bytes) {
        limits.push_back({fmt::format("the control group's limit ({}, or systemd's MemoryMax)", name), bytes, in_use});
      }
      if (!group.has_relative_path()) break;
    }
  }
}

}  // namespace

MemoryLimit tightest_memory_limit(const fs::path& root) {
  const Usage usage = usage_without_jobs();
  struct sysinfo system{};
  ::sysinfo(&system);
  std::vector<MemoryLimit> limits{
      {"the machine's memory with its swap", (system.totalram + system.totalswap) * system.mem_unit, usage.resident}};
  if (rlimit limit{}; ::getrlimit(RLIMIT_AS, &limit) == 0) {
    constexpr uint64_t for_threads = 128 << 20;  // Their stacks and heaps take far more addresses than memory.
    limits.push_back({"the limit on address space (ulimit -v)", limit.rlim_cur, usage.mapped + for_threads});
  }
  if (rlimit limit{}; ::getrlimit(RLIMIT_DATA, &limit) == 0) {
    limits.push_back({"the limit on data (ulimit -d)", limit.rlim_cur, usage.resident});
  }
  add_control_groups(limits, root, usage.resident);
  return std::ranges::min(limits, {}, &MemoryLimit::room);
}

// The unit is a residue of p/8 bytes. Twenty cover the copies for checks and checkpoints, and GMP's scratch space for a
// product. An OpenCL device that is the CPU keeps all its buffers in the host's memory too.
uint64_t host_bytes_for_squarings(uint32_t exponent, DeviceInfo::Kind device, uint64_t more_residues) {
  return (20 + (device == DeviceInfo::Kind::cpu ? 50 : 0) + more_residues) * byte_size(exponent);
}

uint64_t require_host_memory(uint64_t needed, const MemoryLimit& limit) {
  if (needed <= limit.room()) return limit.room() - needed;
  throw std::invalid_argument(fmt::format("the job needs about {} MiB of the host's memory, but {} is {} MiB",
                                          (needed + limit.in_use) >> 20, limit.name, limit.bytes >> 20));
}

}  // namespace gimpsd::job
