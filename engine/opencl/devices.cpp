#include "engine/opencl/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <set>
#include <utility>

#include "engine/opencl/factoring_searcher.h"
#include "engine/opencl/fallback.h"
#include "engine/opencl/plan_text.h"
#include "engine/opencl/queue.h"
#include "engine/opencl/transform_engine.h"

namespace gimpsd::opencl {
namespace {

// What an extension tells of the device. Devices without the extension refuse the query.
template <typename Answer>
std::optional<Answer> ask(const cl::Device& device, cl_device_info query) {
  Answer answer{};
  if (clGetDeviceInfo(device(), query, sizeof answer, &answer, nullptr) != CL_SUCCESS) return std::nullopt;
  return answer;
}

std::string pci_address(const cl::Device& device) {
  const auto pci = ask<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
  if (!pci) return "";
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci->pci_domain, pci->pci_bus, pci->pci_device, pci->pci_function);
}

std::string uuid(const cl::Device& device) {
  const auto bytes = ask<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(device, CL_DEVICE_UUID_KHR);
  if (!bytes) return "";
  std::string text = fmt::format("{:02x}", fmt::join(*bytes, ""));
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

// A simulator claims to be of every type.
bool is_gpu(const cl::Device& device) {
  return (device.getInfo<CL_DEVICE_TYPE>() & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) == CL_DEVICE_TYPE_GPU;
}

DeviceInfo info_of(const cl::Device& device, size_t number) {
  return {.kind = is_gpu(device) ? DeviceInfo::Kind::gpu : DeviceInfo::Kind::cpu,
          .number = std::to_string(number),
          .name = device.getInfo<CL_DEVICE_NAME>(),
          .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
          .driver = device.getInfo<CL_DRIVER_VERSION>(),
          .pci = pci_address(device),
          .uuid = uuid(device),
          .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          .clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
          .has_fp64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
          .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
          .cache_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>()};
}

// No query tells, so this goes by the kind of card. It is only the guess that serves until plans have been timed.
bool has_strong_fp64(const cl::Device& device) {
  if (const auto minor = ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)) {
    return *minor == 0 && ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) <= 10U;
  }
  const std::string name = device.getInfo<CL_DEVICE_NAME>();
  return !is_gpu(device) || name.starts_with("gfx9") || name.find("Data Center GPU Max") != std::string::npos;
}

DeviceLimits limits_of(const cl::Device& device) {
  DeviceLimits limits{.is_gpu = is_gpu(device),
                      .group_size = static_cast<uint32_t>(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
                      .local_bytes = static_cast<uint32_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>())};
  limits.roomy_local_bytes = limits.local_bytes / 2;
  limits.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  limits.fp64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() == 0 ? Fp64::none
                : has_strong_fp64(device)                         ? Fp64::strong
                                                                  : Fp64::weak;
  if (const auto major = ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)) {
    // Before Volta there is no warp barrier, so those cards take the portable path.
    limits.is_nvidia = *major >= 7;
    limits.roomy_local_bytes = 32 << 10;
    // NVIDIA reports 48 KiB for every card, but those for data centres since the A100 have more than 160.
    const bool is_large =
        *major >= 8 && *major <= 10 && ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) == 0U;
    if (is_large) limits.local_bytes = 128 << 10, limits.roomy_local_bytes = 64 << 10;
  }
  return limits;
}

bool answers(const std::shared_ptr<const Context>& context) {
  try {
    Queue(context).upload(std::vector{0});
    return true;
  } catch (const DeviceError&) {
    return false;
  }
}

// Whether a plan would open on a sound device that had all its memory free.
bool has_suitable_plan(EngineRequest request, const DeviceLimits& limits, uint64_t memory_bytes) {
  const double gib = static_cast<double>(memory_bytes) / (1 << 30);
  request.memory_gib = std::min(request.memory_gib.value_or(gib), gib);
  request.on_fallback = nullptr;
  try {
    open_first(request, limits, [](const Plan&) { return nullptr; });
    return true;
  } catch (const NoUsablePlan&) {
    return false;
  }
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(cl::Device device, size_t number, std::shared_ptr<ProgramCache> cache)
      : device_(std::move(device)), info_(info_of(device_, number)), cache_(std::move(cache)) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Engine> open(const EngineRequest& request) const override {
    const DeviceLimits limits = limits_of(device_);
    const std::shared_ptr<const Context> context = working_context();
    try {
      return open_first(request, limits, [&](const Plan& plan) {
        return open_transform_engine(context, limits, plan, request.exponent, cache_.get());
      });
    } catch (const NoUsablePlan& error) {
      if (has_suitable_plan(request, limits, info_.memory_bytes)) throw UnfitDevice(error.what());
      throw;
    }
  }

  std::vector<std::string> plans(const EngineRequest& request) const override {
    std::vector<std::string> names;
    for (const Plan& plan : candidates(request, limits_of(device_))) names.push_back(to_string(plan));
    return names;
  }

  std::unique_ptr<factoring::Searcher> open_searcher(unsigned bits, Arithmetic arithmetic) const override {
    return factoring::open_kernel_searcher(device_, limits_of(device_), bits, arithmetic, cache_.get());
  }

 private:
  // The context of the engines that are open, unless it has been lost. It ends with the last, and frees its memory.
  std::shared_ptr<const Context> working_context() const {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const Context> context = shared_.lock();
    if (!context || !answers(context)) shared_ = context = std::make_shared<Context>(device_);
    return context;
  }

  mutable std::mutex mutex_;
  mutable std::weak_ptr<const Context> shared_;
  cl::Device device_;
  DeviceInfo info_;
  std::shared_ptr<ProgramCache> cache_;
};

}  // namespace

std::vector<std::shared_ptr<Device>> find_devices(const std::shared_ptr<ProgramCache>& cache) {
  // Both calls fail when there is nothing to list, which leaves their lists empty.
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<std::shared_ptr<Device>> found;
  std::set<cl_platform_id> seen;
  for (const cl::Platform& platform : platforms) {
    if (!seen.insert(platform()).second) continue;  // The loader lists a driver as often as it is registered.
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices)
      found.push_back(std::make_shared<OpenClDevice>(device, found.size(), cache));
  }
  return found;
}

}  // namespace gimpsd::opencl
