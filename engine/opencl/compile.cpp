#include "engine/opencl/compile.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "engine/math/hash.h"

namespace gimpsd::opencl {
namespace {

struct UnderWay {
  std::mutex mutex;
  std::multiset<cl_device_id> devices;
  std::map<std::string, std::shared_future<std::string>> binaries;  // by key in the cache
};

UnderWay& under_way() {
  static UnderWay instance;
  return instance;
}

// Marks the device as compiling while it exists.
class Compiling {
 public:
  explicit Compiling(const cl::Device& device) {
    const std::scoped_lock lock(under_way().mutex);
    entry_ = under_way().devices.insert(device());
  }
  Compiling(const Compiling&) = delete;
  Compiling& operator=(const Compiling&) = delete;
  ~Compiling() {
    const std::scoped_lock lock(under_way().mutex);
    under_way().devices.erase(entry_);
  }

 private:
  std::multiset<cl_device_id>::iterator entry_;
};

// The first thread that needs a program builds it, and those that come meanwhile receive its binary. That does not go
// through the cache, whose disk may be full.
class SharedBuild {
 public:
  explicit SharedBuild(std::string key) : key_(std::move(key)) {
    const std::scoped_lock lock(under_way().mutex);
    const auto [entry, is_new] = under_way().binaries.try_emplace(key_, promise_.get_future());
    if (!is_new) others_ = entry->second;
  }
  SharedBuild(const SharedBuild&) = delete;
  SharedBuild& operator=(const SharedBuild&) = delete;
  ~SharedBuild() {
    if (others_.valid()) return;
    const std::scoped_lock lock(under_way().mutex);
    under_way().binaries.erase(key_);
    promise_.set_value(std::move(binary_));
  }

  // Waits for the first thread. Empty if this is the first thread, or if that one failed.
  std::string from_another_thread() const { return others_.valid() ? others_.get() : ""; }
  void publish(std::string binary) { binary_ = std::move(binary); }

 private:
  std::string key_;
  std::string binary_;
  std::promise<std::string> promise_;
  std::shared_future<std::string> others_;
};

// Rusticl runs Clang without optimisation. The rest of it then takes minutes, leaves the points in memory, and in Mesa
// 25.0 drops stores to structures.
std::string options_for(const cl::Device& device) {
  const bool is_rusticl = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>() == "rusticl";
  return is_rusticl ? " -w -O2 -DRUSTICL" : " -w";
}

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

cl::Program compile(const cl::Context& context, const cl::Device& device, const Source& source, ProgramCache* cache) {
  const std::string options = source.options + options_for(device);
  const Compiling compiling(device);
  if (cache == nullptr) return from_source(context, device, source.text, options);

  const std::string key = cache_key(device, options, source.text);
  SharedBuild build(key);
  std::string binary = build.from_another_thread();
  if (binary.empty()) binary = cache->load(key).value_or("");
  std::optional<cl::Program> program = binary.empty() ? std::nullopt : from_binary(context, device, binary, options);
  if (!program) {
    cache->run_compiler(key, [&] { program = from_source(context, device, source.text, options); });
    for (const auto& bytes : program->getInfo<CL_PROGRAM_BINARIES>()) {
      binary.assign(bytes.begin(), bytes.end());
      cache->store(key, binary);
    }
  }
  build.publish(std::move(binary));
  return *program;
}

bool is_compiling_for(const cl::Device& device) {
  const std::scoped_lock lock(under_way().mutex);
  return under_way().devices.contains(device());
}

}  // namespace gimpsd::opencl
