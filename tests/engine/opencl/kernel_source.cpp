// Prints the OpenCL C that gimpsd would give an AMD card, for scripts/amd-report. The first line names it.
#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>

#include "engine/opencl/factoring_searcher.h"
#include "engine/opencl/plan_text.h"
#include "engine/opencl/program.h"
#include "engine/opencl/transform/number_field.h"

using namespace gimpsd;

namespace {

const opencl::DeviceLimits amd{
    .is_gpu = true, .group_size = 256, .local_bytes = 64 << 10, .roomy_local_bytes = 32 << 10, .compute_units = 60};

std::string source_of(const std::string& program, uint32_t exponent) {
  if (program.starts_with("tf-")) {
    const auto limbs = program == "tf-pairs" ? factoring::pairs : static_cast<unsigned>(std::stoul(program.substr(3)));
    const std::string source = factoring::source_for(factoring::gpu_shape(amd, limbs));
    return fmt::format("// {} {}\n{}", limbs == factoring::pairs ? "fp64" : "integer", program, source);
  }
  EngineRequest request{.exponent = exponent};
  if (program == "integer") {
    request.arithmetic = Arithmetic::integer;
  } else if (program != "fp64") {
    request.plan = program;
  }
  const opencl::Plan plan = opencl::plans_for(request, amd).front();
  return fmt::format("// {} {}\n{}", name_of(plan.field->traits.arithmetic), to_string(plan),
                     opencl::transform_source(plan, amd));
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: kernel_source PROGRAM EXPONENT");
  std::fputs(source_of(arguments[1], static_cast<uint32_t>(std::stoul(arguments[2]))).c_str(), stdout);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
