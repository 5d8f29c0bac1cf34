// Specialises the transform's kernels for a plan. All sizes and variants are macros, so the compiler sees them as
// constants. The exponent is not, so one compiled program serves every exponent of its length.
#pragma once

#include <string>

#include "engine/opencl/compile.h"
#include "engine/opencl/planner.h"

namespace gimpsd::opencl {

enum class Kernels { all, rows, columns };

// The OpenCL C of a plan, complete with its macros.
std::string transform_source(const Plan& plan, const DeviceLimits& limits, Kernels wanted = Kernels::all);

// Both are the same program, unless the passes need different options.
struct Programs {
  cl::Program rows, columns;
  bool takes_table_by_value = false;  // and otherwise its RunTable is in a buffer
};
Programs build_programs(const cl::Context& context, const cl::Device& device, const DeviceLimits& limits,
                        const Plan& plan, ProgramCache* cache);

}  // namespace gimpsd::opencl
