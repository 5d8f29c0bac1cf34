#include "engine/opencl/compile.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "engine/math/hash.h"

namespace gimpsd::opencl {
namespace {

std::string cache_key(const cl::Device& device, const std::string& options, const std::string& source) {
  return md5_hex(fmt::format("{}\n{}\n{}\n{}\n{}", device.getInfo<CL_DEVICE_NAME>(),
                             device.getInfo<CL_DEVICE_VERSION>(), device.getInfo<CL_DRIVER_VERSION>(), options,
                             source));
}

std::optional<cl::Program> from_binary(const cl::Context& context, const cl::Device& device, const std::string& binary,
                                       const std::string& options) {
  cl_int status = CL_SUCCESS;
  cl::Program program(context, {device}, {{binary.begin(), binary.end()}}, nullptr, &status);
  if (status != CL_SUCCESS || program.build(options.c_str()) != CL_SUCCESS) return std::nullopt;
  return program;
}

cl::Program from_source(const cl::Context& context, const cl::Device& device, const std::string& source,
                        const std::string& options) {
  auto program = create<cl::Program>("load the kernels", context, source, false);
  if (program.build(options.c_str()) == CL_SUCCESS) return program;
  std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device).substr(0, 400);
  std::ranges::replace(log, '\n', ' ');
  throw DeviceError("the kernels do not compile: " + log);
}

}  // namespace

cl::Program compile(const cl::Context& context, const cl::Device& device, const std::string& source,
                    const std::string& more_options, ProgramCache* cache) {
  const std::string options = "-cl-std=CL1.2 -w" + more_options;
  if (cache == nullptr) return from_source(context, device, source, options);

  const std::string key = cache_key(device, options, source);
  if (const std::optional<std::string> binary = cache->load(key)) {
    if (std::optional<cl::Program> program = from_binary(context, device, *binary, options)) return *program;
  }
  cl::Program program = from_source(context, device, source, options);
  for (const auto& binary : program.getInfo<CL_PROGRAM_BINARIES>()) {
    cache->store(key, std::string(binary.begin(), binary.end()));
  }
  return program;
}

}  // namespace gimpsd::opencl
