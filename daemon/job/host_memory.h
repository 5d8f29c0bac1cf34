// Checks that a job fits the host's memory. A job that does not must be refused before it starts, or it would take the
// whole service down: GMP aborts when an allocation fails, and the kernel kills a process that outgrows its cgroup.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "engine/device.h"

namespace gimpsd::job {

struct MemoryLimit {
  std::string name;     // for the error message
  uint64_t bytes = 0;   // the limit
  uint64_t in_use = 0;  // by the process before any job
  uint64_t room() const { return bytes > in_use ? bytes - in_use : 0; }
};

// Returns the limit that leaves the least room, among the machine's memory, the process's resource limits and its
// control groups. Tests pass another root for /proc and /sys.
MemoryLimit tightest_memory_limit(const std::filesystem::path& root = "/");

// About the most memory that a job of checked squarings takes of the host, if it also holds so many more residues.
uint64_t host_bytes_for_squarings(uint32_t exponent, DeviceInfo::Kind device, uint64_t more_residues = 0);

// Returns the bytes that are left beside the job. Throws std::invalid_argument, naming the limit, if it does not fit.
uint64_t require_host_memory(uint64_t needed, const MemoryLimit& limit);

}  // namespace gimpsd::job
