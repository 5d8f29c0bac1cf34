// `gimpsd devices`: lists what can compute here, with its selectors, and the cards that lack a driver.
#include <fmt/core.h>

#include <algorithm>

#include "daemon/cli/commands.h"
#include "daemon/cli/json_line.h"
#include "daemon/common/log.h"
#include "daemon/devices/missing_drivers.h"

namespace gimpsd::cli {
namespace {

const char* kind_name(DeviceInfo::Kind kind) {
  return kind == DeviceInfo::Kind::gpu ? "gpu" : kind == DeviceInfo::Kind::cpu ? "cpu" : "gmp";
}

Json to_json(const DeviceInfo& device, bool is_default) {
  return {{"id", device.id()},
          {"number", device.number},
          {"kind", kind_name(device.kind)},
          {"name", device.name},
          {"vendor", device.vendor},
          {"driver", device.driver},
          {"pci", or_null(device.pci)},
          {"uuid", or_null(device.uuid)},
          {"memory_bytes", device.memory_bytes},
          {"fp64", device.has_fp64},
          {"platform", or_null(device.platform)},
          {"integrated", device.integrated},
          {"default", is_default},
          {"duplicate_of", or_null(device.duplicate_of)},
          {"unusable", or_null(device.unusable)}};
}

void print_device(const DeviceInfo& device, bool is_default) {
  const auto detail = [](const std::string& text) { print_line("     " + log::sanitized(text)); };
  print_line(fmt::format("{:<4} {}", device.number, log::sanitized(device.name)));
  if (device.kind == DeviceInfo::Kind::gmp) return detail(fmt::format("GMP {} on the CPU", device.driver));
  const bool is_gpu = device.kind == DeviceInfo::Kind::gpu;
  detail(fmt::format("{}{}, {:.1f} GiB, {}, driver {} ({})", device.integrated ? "Integrated " : "",
                     is_gpu ? "GPU" : "CPU", static_cast<double>(device.memory_bytes) / (1 << 30),
                     device.has_fp64 ? "FP64" : "no FP64", device.driver, device.platform));
  if (!device.pci.empty()) detail("PCI address " + device.pci);
  if (!device.uuid.empty()) detail("UUID " + device.uuid);
  if (!device.unusable.empty()) {
    detail("Not usable: " + device.unusable);
  } else if (!device.duplicate_of.empty()) {
    detail("Not used by default: it is the same card as device " + device.duplicate_of);
  } else if (is_gpu && !is_default) {
    detail("Not used by default: the machine has a discrete card");
  }
}

}  // namespace

Exit devices(const CommonOptions& common) {
  const Devices listed = common.devices.empty() ? all_devices() : choose_devices(common.devices, WithoutGpu::refuse);
  const std::vector<PciCard> bus = read_pci_bus();
  // `--device gmp` must not load any driver.
  const auto is_default = [&](const std::shared_ptr<Device>& device) {
    return device->info().kind == DeviceInfo::Kind::gpu &&
           std::ranges::count(default_gpus(all_devices(), bus), device) > 0;
  };
  if (common.json) {
    Json list = Json::array();
    for (const auto& device : listed) list.push_back(to_json(device->info(), is_default(device)));
    print_json(list);
    return Exit::done;
  }
  for (const auto& device : listed) print_device(device->info(), is_default(device));
  if (!common.devices.empty()) return Exit::done;
  for (const PciCard& card : cards_without_driver(listed, bus)) print_line(log::sanitized(advice_for(card)));
  return Exit::done;
}

}  // namespace gimpsd::cli
