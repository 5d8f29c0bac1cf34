#include "engine/opencl/device_info.h"

#include <fmt/format.h>

#include <array>
#include <string>

namespace gimpsd::opencl {
namespace {

std::string standard_pci_address(const cl::Device& device) {
  const auto pci = ask<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
  if (!pci) return "";
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci->pci_domain, pci->pci_bus, pci->pci_device, pci->pci_function);
}

// ROCm, and NVIDIA's older drivers, lack cl_khr_pci_bus_info and have queries of their own.
std::string vendor_pci_address(const cl::Device& device) {
  // Khronos's headers have neither AMD's structure nor the numbers of NVIDIA's queries.
  struct AmdTopology {
    cl_uint type;
    std::array<cl_uchar, 17> unused;
    cl_uchar bus, device, function;
  };
  constexpr cl_device_info nvidia_bus = 0x4008, nvidia_slot = 0x4009, nvidia_domain = 0x400a;

  const auto amd = ask<AmdTopology>(device, CL_DEVICE_TOPOLOGY_AMD);
  if (amd && amd->type == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD) {
    return fmt::format("{:02x}:{:02x}.{:x}", amd->bus, amd->device, amd->function);
  }
  const auto bus = ask<cl_uint>(device, nvidia_bus), slot = ask<cl_uint>(device, nvidia_slot);
  if (!bus || !slot) return "";
  const auto domain = ask<cl_uint>(device, nvidia_domain);
  return fmt::format("{}{:02x}:{:02x}.{:x}", domain ? fmt::format("{:04x}:", *domain) : "", *bus, *slot >> 3,
                     *slot & 7);
}

std::string uuid(const cl::Device& device) {
  const auto bytes = ask<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(device, CL_DEVICE_UUID_KHR);
  if (!bytes) return "";
  std::string text = fmt::format("{:02x}", fmt::join(*bytes, ""));
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

std::string why_unusable(const cl::Device& device) {
  // Mesa's Clover is the driver that stops at 1.1. The specification fixes how this text begins.
  const std::string version = device.getInfo<CL_DEVICE_VERSION>().substr(0, 10);
  if (version == "OpenCL 1.0" || version == "OpenCL 1.1") {
    return fmt::format("its driver offers only {}, and gimpsd needs 1.2", version);
  }
  if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) return "its driver says that it is not available";
  if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) return "its driver has no compiler";
  return "";
}

}  // namespace

// Oclgrind, a simulator, claims to be of every type.
bool is_gpu(const cl::Device& device) {
  return (device.getInfo<CL_DEVICE_TYPE>() & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) == CL_DEVICE_TYPE_GPU;
}

DeviceInfo info_of(const cl::Device& device, size_t number) {
  DeviceInfo info{.kind = is_gpu(device) ? DeviceInfo::Kind::gpu : DeviceInfo::Kind::cpu,
                  .number = std::to_string(number),
                  .name = device.getInfo<CL_DEVICE_NAME>(),
                  .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
                  .driver = device.getInfo<CL_DRIVER_VERSION>(),
                  .pci = standard_pci_address(device),
                  .uuid = uuid(device),
                  .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                  .clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
                  .has_fp64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
                  .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
                  .cache_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(),
                  .platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
                  .vendor_id = device.getInfo<CL_DEVICE_VENDOR_ID>(),
                  .unusable = why_unusable(device)};
  if (info.kind != DeviceInfo::Kind::gpu) return info;

  info.integrated = ask<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY).value_or(CL_FALSE) != CL_FALSE;
  // Release 0.1.0 made only the standard queries, so this is the id that it stored.
  info.other_ids = {info.id()};
  if (info.pci.empty()) info.pci = vendor_pci_address(device);
  // ROCm names only the chip, as gfx1100.
  if (std::string board; device.getInfo(CL_DEVICE_BOARD_NAME_AMD, &board) == CL_SUCCESS && !board.empty()) {
    info.chip = info.name;
    info.name = fmt::format("{} ({})", board, info.chip);
  }
  return info;
}

}  // namespace gimpsd::opencl
