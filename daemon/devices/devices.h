// The devices of this machine, and the selectors by which users name them.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"
#include "daemon/devices/pci_bus.h"
#include "engine/device.h"
#include "engine/work/lucas_lehmer/lucas_check.h"

namespace gimpsd {

using Devices = std::vector<std::shared_ptr<Device>>;

struct NoDevice : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Every OpenCL device in the loader's order, unusable ones and duplicates included, and then GMP. The first call may
// change the environment, so it must come before any thread starts.
const Devices& all_devices();

// A selector is a number, a PCI address, a UUID or "gmp", in any letter case.
bool selects(std::string_view selector, const DeviceInfo& device);

enum class WithoutGpu { refuse, use_cpu };

// Each card once, under its best driver. An integrated GPU counts only if the machine has no other.
Devices default_gpus(const Devices& present, const std::vector<PciCard>& bus);

// The usable devices that the selectors name, each card once, or with no selectors the default GPUs. Throws NoDevice
// rather than return none.
Devices choose_devices(const std::vector<std::string>& selectors, WithoutGpu without_gpu);
Devices choose_among(const Devices& present, const std::vector<std::string>& selectors, WithoutGpu without_gpu,
                     const std::vector<PciCard>& bus = {});

// Removes the selectors that name no device, and returns them. If none would be left, it removes none.
std::vector<std::string> take_absent(std::vector<std::string>& selectors);

// The device's own section of the settings, or else the common part.
const config::DeviceSettings& settings_for(const config::Settings& settings, const DeviceInfo& device);
Arithmetic arithmetic_for(const config::Settings& settings, const DeviceInfo& device);
LucasCheck lucas_check_for(const config::Settings& settings, const DeviceInfo& device);

// For people, as "device 0 (NVIDIA H100)".
std::string describe(const DeviceInfo& device);

}  // namespace gimpsd
