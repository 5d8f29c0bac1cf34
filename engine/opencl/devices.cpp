#include "engine/opencl/devices.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "engine/opencl/compile.h"
#include "engine/opencl/device_info.h"
#include "engine/opencl/drivers.h"
#include "engine/opencl/factoring_searcher.h"
#include "engine/opencl/fallback.h"
#include "engine/opencl/plan_text.h"
#include "engine/opencl/probes.h"
#include "engine/opencl/queue.h"
#include "engine/opencl/transform_engine.h"

namespace gimpsd::opencl {
namespace {

// Atomics across the whole device are a part of OpenCL C 2.0. In 3.0 they are an option, and so are sub-groups.
NewerLanguage newer_language(const cl::Device& device) {
  // The headers name these only for a program that needs 3.0.
  constexpr cl_device_info atomic_capabilities = 0x1063, max_sub_groups = 0x105c;
  constexpr cl_bitfield device_scope = 1 << 5;
  if (device.getInfo<CL_DEVICE_OPENCL_C_VERSION>().starts_with("OpenCL C 2.")) return {"CL2.0", true};
  if ((ask<cl_bitfield>(device, atomic_capabilities).value_or(0) & device_scope) != 0) return {"CL3.0", true};
  return {ask<cl_uint>(device, max_sub_groups).value_or(0) > 0 ? "CL3.0" : "", false};
}

// The limits as the driver reports them. A GPU's FP64 counts as weak until it has been timed.
DeviceLimits reported_limits(const cl::Device& device) {
  DeviceLimits limits{.is_gpu = is_gpu(device),
                      .group_size = static_cast<uint32_t>(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
                      .local_bytes = static_cast<uint32_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>())};
  limits.roomy_local_bytes = limits.local_bytes / 2;
  limits.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  limits.largest_buffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  limits.newer_language = newer_language(device);
  limits.fp64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() == 0 ? Fp64::none
                : limits.is_gpu                                   ? Fp64::weak
                                                                  : Fp64::strong;
  if (const auto major = ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)) {
    // NVIDIA reports a quarter of its memory, which is the least that OpenCL allows, but grants all of it.
    limits.largest_buffer = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    // Before Volta there is no warp barrier, so those cards take the portable path.
    if (*major >= 7) limits.vendor = Vendor::nvidia;
    // Turing has 64 KiB for a multiprocessor, and the driver adds a few bytes to what a kernel declares.
    const bool is_turing = *major == 7 && ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) == 5U;
    limits.roomy_local_bytes = (is_turing ? 31 : 32) << 10;
  }
  const std::string extensions = limits.is_gpu ? device.getInfo<CL_DEVICE_EXTENSIONS>() : "";
  limits.limits_registers = extensions.find("cl_nv_compiler_options") != std::string::npos;
  if (extensions.find("cl_amd_device_attribute_query") != std::string::npos) limits.vendor = Vendor::amd;
  // The Intel cards that have matrix units are those that can double their registers, which halves a work-group's
  // limit.
  if (extensions.find("cl_intel_subgroup_matrix_multiply_accumulate") != std::string::npos) {
    limits.vendor = Vendor::intel;
    limits.group_size = std::min(limits.group_size, 512U);
  }
  return limits;
}

// NVIDIA reports 48 KiB of local memory for every card, but its data-centre cards since the A100 have more than 160.
bool may_have_more_local_memory(const cl::Device& device) {
  const cl_uint major = ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).value_or(0);
  return major >= 8 && major <= 10 && ask<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) == 0U;
}

// Corrects a GPU's reported limits by running small kernels. Throws DeviceError if the card cannot run them.
DeviceLimits probed_limits(const std::shared_ptr<const Context>& context, ProgramCache* cache) {
  const cl::Device& device = context->device;
  DeviceLimits limits = reported_limits(device);
  Queue queue(context);
  // FP64 wins at a quarter of FP32's rate, as on the Radeon VII. At an eighth it is left to the tuner.
  if (limits.fp64 == Fp64::weak && fp64_slowdown(queue, device, cache) < 6) limits.fp64 = Fp64::strong;
  if (!may_have_more_local_memory(device)) return limits;
  limits.gains_from_stagger = true;  // Its delays were timed on an H100. On other cards the tuner decides.
  for (const uint32_t bytes : {128U << 10, 66U << 10}) {  // The second is 64 KiB with room for a few variables.
    if (!grants_local_memory(queue, device, bytes, cache)) continue;
    limits.local_bytes = bytes;
    limits.roomy_local_bytes = 64 << 10;
    break;
  }
  return limits;
}

std::vector<std::string> names_of(const std::vector<Plan>& plans) {
  std::vector<std::string> names;
  names.reserve(plans.size());
  for (const Plan& plan : plans) names.push_back(to_string(plan));
  return names;
}

bool is_alive(const std::shared_ptr<const Context>& context) {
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
  request.avoid.clear();
  try {
    open_first(request, limits, [](const Plan&) { return nullptr; });
    return true;
  } catch (const NoUsablePlan&) {
    return false;
  }
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(ListedDevice listed, std::shared_ptr<ProgramCache> cache)
      : device_(std::move(listed.device)), info_(std::move(listed.info)), cache_(std::move(cache)) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Engine> open(const EngineRequest& request) const override {
    const DeviceLimits limits = known_limits();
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
    return names_of(candidates(request, known_limits()));
  }

  std::vector<std::string> fallback_plans(const EngineRequest& request) const override {
    return names_of(plans_to_try(request, known_limits()));
  }

  std::unique_ptr<factoring::Searcher> open_searcher(const SearcherRequest& request) const override {
    return factoring::open_kernel_searcher(device_, known_limits(), request, cache_.get());
  }

  bool is_compiling() const override { return is_compiling_for(device_); }

 private:
  // A GPU is probed at its first use. If that fails, the reported limits serve, and it is probed again next time.
  DeviceLimits known_limits() const {
    if (info_.kind != DeviceInfo::Kind::gpu) return reported_limits(device_);
    const std::scoped_lock lock(probing_);
    try {
      if (!probed_) probed_ = probed_limits(working_context(), cache_.get());
      return *probed_;
    } catch (const DeviceError&) {
      return reported_limits(device_);
    }
  }

  // The open engines share one context, unless it has been lost. It is released with the last, which frees its memory.
  std::shared_ptr<const Context> working_context() const {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const Context> context = shared_.lock();
    if (!context || !is_alive(context)) shared_ = context = std::make_shared<Context>(device_);
    return context;
  }

  mutable std::mutex probing_;
  mutable std::optional<DeviceLimits> probed_;
  mutable std::mutex mutex_;
  mutable std::weak_ptr<const Context> shared_;
  cl::Device device_;
  DeviceInfo info_;
  std::shared_ptr<ProgramCache> cache_;
};

}  // namespace

std::vector<std::shared_ptr<Device>> find_devices(const std::shared_ptr<ProgramCache>& cache,
                                                  const std::function<void(DeviceInfo&)>& complete) {
  // Both calls fail when there is nothing to list, which leaves their lists empty.
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<ListedDevice> listed;
  std::set<cl_platform_id> seen;
  for (const cl::Platform& platform : platforms) {
    if (!seen.insert(platform()).second) continue;  // The loader lists a driver as often as it is registered.
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      listed.push_back({device, info_of(device, listed.size())});
      if (complete) complete(listed.back().info);
    }
  }
  choose_drivers(listed);
  std::vector<std::shared_ptr<Device>> found;
  found.reserve(listed.size());
  for (ListedDevice& device : listed) found.push_back(std::make_shared<OpenClDevice>(std::move(device), cache));
  return found;
}

}  // namespace gimpsd::opencl
