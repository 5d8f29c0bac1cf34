#include "engine/opencl/program.h"

#include <fmt/core.h>

#include "engine/opencl/transform/number_field.h"
#include "engine/opencl/transform/odd_part.h"

namespace gimpsd::opencl {
namespace {

uint32_t packed(const Shape& shape) {
  uint32_t bytes = 0;
  for (uint32_t shift = 0; const uint32_t radix : shape) bytes |= radix << shift, shift += 8;
  return bytes;
}

}  // namespace

std::string transform_source(const Plan& plan, const DeviceLimits& limits, Kernels wanted) {
  const Matrix& m = plan.matrix;
  std::string text = plan.field->kernel_macros(plan);
  const auto define = [&](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  define("ROW_KERNELS", int{wanted != Kernels::columns});
  define("COLUMN_KERNELS", int{wanted != Kernels::rows});
  define("NVIDIA", int{plan.code == Code::vendor});
  define("POINT_BYTES", plan.point_bytes());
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
  define("WHOLE_POINTS", int{plan.exchange == Exchange::whole});
  define("FUSED_CARRY", int{plan.carry != Carry::split});
  define("CHAIN", int{plan.launch == Launch::chain});
  define("CARRY_BITS", plan.carry == Carry::bits32 ? 32 : 64);
  define("MAX_POLLS", 1 << (limits.is_gpu ? 22 : 28));  // Either makes a few seconds of waiting.
  return text.append(plan.field->kernel_source());
}

Programs build_programs(const cl::Context& context, const cl::Device& device, const DeviceLimits& limits,
                        const Plan& plan, ProgramCache* cache) {
  // NVIDIA's compiler takes a limit on registers, also for the cards that get portable code.
  const bool limits_registers =
      device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") != std::string::npos;
  const auto build = [&](Kernels wanted, int registers) {
    const std::string options =
        limits_registers ? fmt::format(" -DLIMITS_REGISTERS -cl-nv-maxrregcount={}", registers) : "";
    return compile(context, device, transform_source(plan, limits, wanted), options, cache);
  };
  // 128 registers let 512 work-items share a multiprocessor, and 96 two groups of 288. A program has only one limit.
  if (limits_registers && plan.row_group() == 288) {
    return {build(Kernels::rows, 96), build(Kernels::columns, 128)};
  }
  const cl::Program both = build(Kernels::all, 128);
  return {both, both};
}

}  // namespace gimpsd::opencl
