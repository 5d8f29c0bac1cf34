// Chooses the plans for an exponent from the device's limits alone, before anything is compiled or timed.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/device.h"
#include "engine/opencl/transform/plan.h"

namespace gimpsd::opencl {

enum class Fp64 { none, weak, strong };

// Whose extensions `code=vendor` may use: NVIDIA's PTX since Volta, the built-in functions of AMD's own compiler, or
// the doubled register file of Intel's cards since Arc.
enum class Vendor { other, nvidia, amd, intel };

// A version of OpenCL C after 1.2, if the driver has one with sub-groups or with atomics across the device.
struct NewerLanguage {
  std::string_view version;  // for -cl-std, or empty
  bool has_device_atomics = false;
};

struct DeviceLimits {
  bool is_gpu = false;
  Vendor vendor = Vendor::other;
  uint32_t group_size = 256;
  uint32_t local_bytes = 32 << 10;  // for one work-group
  uint32_t roomy_local_bytes = 0;   // what a work-group of 256 can take without keeping others off its compute unit
  uint32_t compute_units = 1;
  Fp64 fp64 = Fp64::strong;
  bool limits_registers = false;         // NVIDIA's compiler can, also for the cards that get portable code
  bool gains_from_stagger = false;       // as far as is known before plans are timed
  uint64_t largest_buffer = UINT64_MAX;  // in bytes
  NewerLanguage newer_language;
};

// The plans to try, best first. If the request names a plan, that is the only one. Otherwise they are the best plan of
// each of the two shortest lengths that hold the exponent, each followed by a cautious plan that any device should run.
// The list is never empty: it throws BadPlan or NoUsablePlan instead.
std::vector<Plan> plans_for(const EngineRequest& request, const DeviceLimits& limits);

// The plans that the tuner should time, the likeliest first: the first of plans_for(), the best of each other
// arithmetic, and then the plans that differ from those in one variant, in their matrix or in their length.
std::vector<Plan> candidates(const EngineRequest& request, const DeviceLimits& limits);

}  // namespace gimpsd::opencl
