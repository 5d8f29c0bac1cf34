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
#include "primenet/steps.h"

namespace gimpsd::job {
namespace fs = std::filesystem;
namespace {

struct Usage {
  uint64_t mapped = 0, resident = 0;
};

// Taken at the first job's start. What other jobs hold later is no reason to refuse an assignment for good.
Usage usage_without_jobs() {
  static const Usage usage = [] {
    Usage pages;
    std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident;
    const auto page = static_cast<uint64_t>(::sysconf(_SC_PAGESIZE));
    return Usage{pages.mapped * page, pages.resident * page};
  }();
  return usage;
}

// A line of /proc/self/cgroup is ID:CONTROLLERS:PATH, with no controllers in version 2. Every group above binds too.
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

// In residues of p/8 bytes: the copies for checks and checkpoints, and GMP's scratch for a product or a GCD. A proof is
// held twice, with the residues that are read ahead. An OpenCL device that is the CPU has all its buffers here too.
uint64_t host_bytes_needed(const primenet::Assignment& assignment, DeviceInfo::Kind device, unsigned proof_power) {
  using enum primenet::WorkKind;
  const primenet::WorkKind kind = kind_of(assignment);
  if (kind == trial_factoring) return 0;
  uint64_t residues = kind == p_minus_1 ? 32 : 20;
  if (kind == prp && proof_power > 0) residues += 2 * proof_power + 12;
  if (device == DeviceInfo::Kind::cpu) residues += kind == prp && proof_power > 0 ? 80 : 50;
  const uint64_t stage_1_exponent = kind == p_minus_1 ? 2 * p_minus_1_terms(assignment).bounds.b1 : 0;
  return residues * byte_size(assignment.exponent) + stage_1_exponent;
}

uint64_t require_host_memory(uint64_t needed, const MemoryLimit& limit) {
  if (needed <= limit.room()) return limit.room() - needed;
  throw std::invalid_argument(fmt::format("the job needs about {} MiB of the host's memory, but {} is {} MiB",
                                          (needed + limit.in_use) >> 20, limit.name, limit.bytes >> 20));
}

}  // namespace gimpsd::job
