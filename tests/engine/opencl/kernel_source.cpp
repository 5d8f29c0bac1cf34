// Writes the programs that gimpsd would give a kind of card, for scripts/kernel-report. Each file begins with two
// comments: the arithmetic with the plan, and the compiler's options.
#include <fmt/core.h>
#include <fmt/os.h>

#include <cstdio>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>

#include "engine/opencl/factoring_searcher.h"
#include "engine/opencl/plan_text.h"
#include "engine/opencl/program.h"
#include "engine/opencl/transform/number_field.h"

using namespace gimpsd;

namespace {

opencl::DeviceLimits limits_of(const std::string& card) {
  using enum opencl::Vendor;
  const auto gpu = [](opencl::Vendor vendor, uint32_t group_size, uint32_t local_kib, uint32_t roomy_kib) {
    return opencl::DeviceLimits{true, vendor, group_size, local_kib << 10, roomy_kib << 10, 60};
  };
  const std::map<std::string, opencl::DeviceLimits> cards{
      {"amd", gpu(amd, 256, 64, 32)},         {"arc", gpu(intel, 512, 64, 32)},
      {"pascal", gpu(other, 1024, 48, 32)},   {"turing", gpu(nvidia, 1024, 48, 31)},
      {"geforce", gpu(nvidia, 1024, 48, 32)}, {"hopper", gpu(nvidia, 1024, 128, 64)}};
  if (!cards.contains(card)) throw std::invalid_argument("there is no card " + card);
  opencl::DeviceLimits limits = cards.at(card);
  limits.limits_registers = limits.vendor == nvidia || card == "pascal";
  if (card == "amd" || card == "arc") limits.newer_language = {card == "amd" ? "CL2.0" : "CL3.0", true};
  limits.gains_from_stagger = card == "hopper";
  return limits;
}

struct Programs {
  std::string title;
  std::vector<opencl::Source> sources;
};

Programs programs_of(const opencl::DeviceLimits& limits, const std::string& program, uint32_t exponent) {
  if (program.starts_with("tf-")) {
    const auto limbs = program == "tf-pairs" ? factoring::pairs : static_cast<unsigned>(std::stoul(program.substr(3)));
    return {fmt::format("{} {}", limbs == factoring::pairs ? "fp64" : "integer", program),
            {{factoring::source_for(factoring::gpu_shape(limits, limbs))}}};
  }
  EngineRequest request{.exponent = exponent, .arithmetic = arithmetic_named(program).arithmetic};
  if (request.arithmetic == Arithmetic::automatic) request.plan = program;
  const opencl::Plan plan = opencl::plans_for(request, limits).front();
  return {fmt::format("{} {}", name_of(plan.field->traits.arithmetic), to_string(plan)),
          opencl::transform_sources(plan, limits)};
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 5) throw std::invalid_argument("usage: kernel_source CARD PROGRAM EXPONENT FOLDER");
  const Programs programs =
      programs_of(limits_of(arguments[1]), arguments[2], static_cast<uint32_t>(std::stoul(arguments[3])));
  for (int number = 0; const opencl::Source& source : programs.sources) {
    fmt::output_file(fmt::format("{}/{}.cl", arguments[4], number++))
        .print("// {}\n// {}\n{}", programs.title, source.options, source.text);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
