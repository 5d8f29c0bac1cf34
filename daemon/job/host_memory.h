// Whether a job fits the host's memory. One that does not must be refused before it starts: GMP aborts when an
// allocation fails, and the kernel kills a process that outgrows its control group, so the whole service would go down.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "engine/device.h"
#include "primenet/assignment.h"

namespace gimpsd::job {

struct MemoryLimit {
  std::string name;     // as a message gives it
  uint64_t bytes = 0;   // the limit
  uint64_t in_use = 0;  // by the process before any job
  uint64_t room() const { return bytes > in_use ? bytes - in_use : 0; }
};

// The one that leaves the least room, of the machine's memory, the process's resource limits and its control groups.
// Tests give another root for /proc and /sys.
MemoryLimit tightest_memory_limit(const std::filesystem::path& root = "/");

// About the most that the assignment's first step takes of the host, apart from the buffers of stage 2.
uint64_t host_bytes_needed(const primenet::Assignment& assignment, DeviceInfo::Kind device, unsigned proof_power);

// The bytes that are left beside the job. Throws std::invalid_argument, naming the limit, if the job does not fit.
uint64_t require_host_memory(uint64_t needed, const MemoryLimit& limit);

}  // namespace gimpsd::job
