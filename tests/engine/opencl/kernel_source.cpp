// Prints the kernels that gimpsd would give a kind of card, for scripts/kernel-report. The first line is a comment with
// the arithmetic and the plan.
#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>

#include "engine/opencl/factoring_searcher.h"
#include "engine/opencl/plan_text.h"
#include "engine/opencl/program.h"
#include "engine/opencl/queue.h"
#include "engine/opencl/transform/number_field.h"
#include "tests/engine/factoring/first_device.h"

using namespace gimpsd;

namespace {

opencl::DeviceLimits limits_of(const std::string& card) {
  using enum opencl::Vendor;
  const auto gpu = [](opencl::Vendor vendor, uint32_t group_size, uint32_t local_kib, uint32_t roomy_kib) {
    return opencl::DeviceLimits{true, vendor, group_size, local_kib << 10, roomy_kib << 10, 60};
  };
  const std::map<std::string, opencl::DeviceLimits> cards{{"amd", gpu(amd, 256, 64, 32)},
                                                          {"arc", gpu(intel, 512, 64, 32)},
                                                          {"pascal", gpu(other, 1024, 48, 32)},
                                                          {"turing", gpu(nvidia, 1024, 48, 31)},
                                                          {"geforce", gpu(nvidia, 1024, 48, 32)}};
  if (!cards.contains(card)) throw std::invalid_argument("there is no card " + card);
  return cards.at(card);
}

std::string source_of(const opencl::DeviceLimits& limits, const std::string& program, uint32_t exponent) {
  if (program.starts_with("tf-")) {
    const auto limbs = program == "tf-pairs" ? factoring::pairs : static_cast<unsigned>(std::stoul(program.substr(3)));
    const std::string source = factoring::source_for(factoring::gpu_shape(limits, limbs));
    return fmt::format("// {} {}\n{}", limbs == factoring::pairs ? "fp64" : "integer", program, source);
  }
  EngineRequest request{.exponent = exponent, .arithmetic = arithmetic_named(program).arithmetic};
  if (request.arithmetic == Arithmetic::automatic) request.plan = program;
  const opencl::Plan plan = opencl::plans_for(request, limits).front();
  return fmt::format("// {} {}\n{}", name_of(plan.field->traits.arithmetic), to_string(plan),
                     opencl::transform_source(plan, limits));
}

// NVIDIA's compiler is a part of its driver, and its binaries are PTX.
std::string ptx_of(const std::string& source) {
  const opencl::Context context(factoring::first_opencl_device());
  const auto binary = opencl::compile(context.context, context.device, source, " -DLIMITS_REGISTERS", nullptr)
                          .getInfo<CL_PROGRAM_BINARIES>()
                          .front();
  return source.substr(0, source.find('\n') + 1) + std::string(binary.begin(), binary.end());
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 6) throw std::invalid_argument("usage: kernel_source cl|ptx CARD PROGRAM EXPONENT MACROS");
  std::string source =
      source_of(limits_of(arguments[2]), arguments[3], static_cast<uint32_t>(std::stoul(arguments[4])));
  source.insert(source.find('\n') + 1, std::string(arguments[5]) + "\n");
  std::fputs((std::string(arguments[1]) == "ptx" ? ptx_of(source) : source).c_str(), stdout);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
