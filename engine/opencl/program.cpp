#include "engine/opencl/program.h"

#include <fmt/core.h>

#include "engine/opencl/transform/number_field.h"
#include "engine/opencl/transform/odd_part.h"

namespace gimpsd::opencl {
namespace {

enum class Kernels { all, rows, columns };  // The last includes those that compare, add and convolve.

// As kernels/fft/shape.cl unpacks it.
std::string packed(const Shape& shape) {
  uint64_t bits = uint64_t{shape.size()} << 60, span = 1;
  for (size_t s = shape.size(); s-- > 0;) bits |= ((span *= shape[s]) - 1) << 12 * s;
  return fmt::format("{:#x}UL", bits);
}

bool has_code_of(Vendor vendor, const Plan& plan, const DeviceLimits& limits) {
  return plan.code == Code::vendor && limits.vendor == vendor;
}

// Padding saves instructions for an eighth more local memory (kernels/fft/exchange.cl). NVIDIA's cards and CPUs have
// that to spare, but on others it would keep a work-group off the compute unit.
bool pads_cells(const Plan& plan, const DeviceLimits& limits) {
  const bool fits = plan.local_bytes() / 8 * 9 + 1024 <= limits.local_bytes;
  return plan.field->traits.has_long_code && (limits.limits_registers || !limits.is_gpu) && fits;
}

std::string text_of(const Plan& plan, const DeviceLimits& limits, Kernels wanted) {
  const Matrix& m = plan.matrix;
  std::string text = plan.field->kernel_macros(plan);
  const auto define = [&](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  define("ROW_KERNELS", int{wanted != Kernels::columns});
  define("COLUMN_KERNELS", int{wanted != Kernels::rows});
  define("MANY_LANES", int{plan.lanes == LaneCount::many});
  define("ROW_LANES", lanes_in_group(plan, limits, plan.row_group()));
  define("COLUMN_LANES", lanes_in_group(plan, limits, m.column_group()));
  define("CROSS_GROUP", cross_group(limits));
  define("POINT_BYTES", plan.point_bytes());
  define("VENDOR_CODE", int{plan.code == Code::vendor});
  define("NVIDIA", int{has_code_of(Vendor::nvidia, plan, limits)});
  define("INTEL", int{has_code_of(Vendor::intel, plan, limits)});
  define("TABLE_BY_VALUE", int{takes_table_by_value(limits)});
  define("STAGGERED", int{plan.start == Start::staggered});
  define("HAS_DEVICE_ATOMICS", int{limits.newer_language.has_device_atomics});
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
  define("PADS_CELLS", int{pads_cells(plan, limits)});
  define("FUSED_CARRY", int{plan.carry != Carry::split});
  define("CHAIN", int{plan.launch == Launch::chain});
  define("CARRY_BITS", plan.carry == Carry::bits32 ? 32 : 64);
  // A GPU gives up within a second, before the watchdog of a display driver resets it. A CPU may suspend a work-group.
  define("MAX_POLLS", 1 << (limits.is_gpu ? 19 : 28));
  return text.append(plan.field->kernel_source());
}

std::string options_of(const Plan& plan, const DeviceLimits& limits, int registers) {
  // A cautious plan, whose carry is split, does not depend on a newer language. Nor does AMD's own code: it has
  // barriers for a wave, ROCm's older atomics already span the device, and its compiler would spill under 2.0.
  const std::string_view version = limits.newer_language.version;
  std::string options = Source{}.options;
  if (plan.carry != Carry::split && !version.empty() && !has_code_of(Vendor::amd, plan, limits))
    options = fmt::format("-cl-std={} -cl-uniform-work-group-size", version);
  if (limits.limits_registers) options += fmt::format(" -DLIMITS_REGISTERS -cl-nv-maxrregcount={}", registers);
  // With Intel's usual 128 registers, the integer columns spill about 280.
  if (has_code_of(Vendor::intel, plan, limits)) options += " -cl-intel-256-GRF-per-thread";
  return options;
}

}  // namespace

std::vector<Source> transform_sources(const Plan& plan, const DeviceLimits& limits) {
  const auto source = [&](Kernels wanted, int registers) {
    return Source{text_of(plan, limits, wanted), options_of(plan, limits, registers)};
  };
  // 128 registers let 512 work-items share a multiprocessor, and 96 two groups of 288. A program has only one limit.
  if (limits.limits_registers && plan.row_group() == 288)
    return {source(Kernels::rows, 96), source(Kernels::columns, 128)};
  return {source(Kernels::all, 128)};
}

// Compiling the parts on several threads would gain nothing, since NVIDIA's driver takes them in turn.
Programs build_programs(const cl::Context& context, const cl::Device& device, const DeviceLimits& limits,
                        const Plan& plan, ProgramCache* cache) {
  const std::vector<Source> sources = transform_sources(plan, limits);
  const cl::Program rows = compile(context, device, sources.front(), cache);
  return {rows, sources.size() == 1 ? rows : compile(context, device, sources.back(), cache)};
}

}  // namespace gimpsd::opencl
