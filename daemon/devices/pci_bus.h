// The GPUs that the kernel sees on the PCI bus, whether or not an OpenCL driver lists them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/device.h"

namespace gimpsd {

namespace pci_vendor {
inline constexpr uint32_t amd = 0x1002, intel = 0x8086, nvidia = 0x10de;
}

struct PciCard {
  std::string address;  // as 0000:03:00.0
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  std::string kernel_driver;  // empty if none is bound
  bool is_amd_apu = false;
  std::filesystem::path render_node;  // as /dev/dri/renderD128; empty if it has none

  bool is_reserved_for_a_guest() const { return kernel_driver == "vfio-pci"; }
};

// The GPUs of AMD, Intel and NVIDIA, by address. It never throws: what cannot be read is left out.
std::vector<PciCard> read_pci_bus();

// Adds what the bus shows and the driver does not: the whole PCI address, and that an AMD GPU is integrated.
void complete_from_bus(DeviceInfo& device, const std::vector<PciCard>& bus);

// The card's name in the system's pci.ids, with its numbers. Without that file, only the vendor is named.
std::string model_of(const PciCard& card);

}  // namespace gimpsd
