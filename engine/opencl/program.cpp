#include "engine/opencl/program.h"

#include <fmt/core.h>

#include "engine/opencl/transform/number_field.h"
#include "engine/opencl/transform/odd_part.h"

namespace gimpsd::opencl {
namespace {

// As kernels/fft/shape.cl unpacks it.
std::string packed(const Shape& shape) {
  uint64_t bits = uint64_t{shape.size()} << 60, span = 1;
  for (size_t s = shape.size(); s-- > 0;) bits |= ((span *= shape[s]) - 1) << 12 * s;
  return fmt::format("{:#x}UL", bits);
}

bool table_by_value(const DeviceLimits& limits) { return limits.vendor == Vendor::nvidia; }

}  // namespace

std::string transform_source(const Plan& plan, const DeviceLimits& limits, Kernels wanted) {
  const Matrix& m = plan.matrix;
  std::string text = plan.field->kernel_macros(plan);
  const auto define = [&](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  define("ROW_KERNELS", int{wanted != Kernels::columns});
  define("COLUMN_KERNELS", int{wanted != Kernels::rows});
  define("VENDOR_CODE", int{plan.code == Code::vendor});
  define("NVIDIA", int{plan.code == Code::vendor && limits.vendor == Vendor::nvidia});
  define("TABLE_BY_VALUE", int{table_by_value(limits)});
  define("STAGGERED", int{plan.start == Start::staggered});
  define("IS_GPU", int{limits.is_gpu});
  define("COMPUTE_UNITS", limits.compute_units);
  define("HEIGHT", m.height);
  define("DEPTH", m.depth);
  define("WIDTH", m.width);
  define("RADIX", plan.row_radix());
  define("ODD_PART", plan.odd_part());
  define("ODD_STEP", fmt::format("{}U", OddPart(plan).step()));
  define("BUFFER_POINTS", m.buffer_points());
  define("COLUMN_SHAPE", packed(m.column_shape()));
  define("ROW_SHAPE", packed(plan.row_shape()));
  define("CELL_BYTES", plan.cell_bytes());
  define("FUSED_CARRY", int{plan.carry != Carry::split});
  define("CHAIN", int{plan.launch == Launch::chain});
  define("CARRY_BITS", plan.carry == Carry::bits32 ? 32 : 64);
  // A GPU gives up within a second, before the watchdog of a display driver resets it. A CPU may suspend a work-group.
  define("MAX_POLLS", 1 << (limits.is_gpu ? 19 : 28));
  return text.append(plan.field->kernel_source());
}

Programs build_programs(const cl::Context& context, const cl::Device& device, const DeviceLimits& limits,
                        const Plan& plan, ProgramCache* cache) {
  // NVIDIA's compiler takes a limit on registers, also for the cards that get portable code.
  const bool limits_registers =
      device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") != std::string::npos;
  const auto build = [&](Kernels wanted, int registers) {
    std::string options = limits_registers ? fmt::format(" -DLIMITS_REGISTERS -cl-nv-maxrregcount={}", registers) : "";
    // With Intel's usual 128 registers, the integer kernels spill about 400.
    if (plan.code == Code::vendor && limits.vendor == Vendor::intel) options += " -cl-intel-256-GRF-per-thread";
    return compile(context, device, transform_source(plan, limits, wanted), options, cache);
  };
  // 128 registers let 512 work-items share a multiprocessor, and 96 two groups of 288. A program has only one limit.
  if (limits_registers && plan.row_group() == 288) {
    return {build(Kernels::rows, 96), build(Kernels::columns, 128), table_by_value(limits)};
  }
  const cl::Program both = build(Kernels::all, 128);
  return {both, both, table_by_value(limits)};
}

}  // namespace gimpsd::opencl
