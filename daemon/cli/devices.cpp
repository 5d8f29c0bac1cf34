// `gimpsd devices`: what can compute here, and the selectors for each.
#include <fmt/core.h>

#include "daemon/cli/commands.h"
#include "daemon/cli/json_line.h"
#include "daemon/common/log.h"

namespace gimpsd::cli {
namespace {

const char* kind_name(DeviceInfo::Kind kind) {
  return kind == DeviceInfo::Kind::gpu ? "gpu" : kind == DeviceInfo::Kind::cpu ? "cpu" : "gmp";
}

Json to_json(const DeviceInfo& device) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"id", device.id()},          {"number", device.number},      {"kind", kind_name(device.kind)},
          {"name", device.name},        {"vendor", device.vendor},      {"driver", device.driver},
          {"pci", or_null(device.pci)}, {"uuid", or_null(device.uuid)}, {"memory_bytes", device.memory_bytes},
          {"fp64", device.has_fp64}};
}

void print_device(const DeviceInfo& device) {
  print_line(fmt::format("{:<4} {}", device.number, log::harmless(device.name)));
  if (device.kind == DeviceInfo::Kind::gmp) return print_line(fmt::format("     GMP {} on the CPU", device.driver));
  print_line(fmt::format("     {}, {:.1f} GiB, {}, driver {}", device.kind == DeviceInfo::Kind::gpu ? "GPU" : "CPU",
                         static_cast<double>(device.memory_bytes) / (1 << 30), device.has_fp64 ? "FP64" : "no FP64",
                         log::harmless(device.driver)));
  if (!device.pci.empty()) print_line("     PCI address " + device.pci);
  if (!device.uuid.empty()) print_line("     UUID " + device.uuid);
}

}  // namespace

Exit devices(const CommonOptions& common) {
  const Devices listed = common.devices.empty() ? all_devices() : choose_devices(common.devices, WithoutGpu::refuse);
  if (common.json) {
    Json list = Json::array();
    for (const auto& device : listed) list.push_back(to_json(device->info()));
    print_json(list);
  } else {
    for (const auto& device : listed) print_device(device->info());
  }
  return Exit::done;
}

}  // namespace gimpsd::cli
