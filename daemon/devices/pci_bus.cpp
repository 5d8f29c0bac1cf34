#include "daemon/devices/pci_bus.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "daemon/sensors/sensor.h"

namespace gimpsd {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
    entries.push_back(*entry);
  std::ranges::sort(entries);
  return entries;
}

uint32_t hex_in(const fs::path& file) {
  uint32_t number = 0;
  std::ifstream(file) >> std::hex >> number;
  return number;
}

// Class 03 is a display controller. AMD's Instinct cards are in class 12, the accelerators, where Intel has its NPUs.
bool is_gpu(uint32_t vendor_id, uint32_t pci_class) {
  using namespace pci_vendor;
  if (pci_class >> 16 == 0x12) return vendor_id == amd;
  return pci_class >> 16 == 0x03 && (vendor_id == amd || vendor_id == intel || vendor_id == nvidia);
}

// The kernel's amdgpu driver has a northbridge voltage only for APUs.
bool has_northbridge_voltage(const fs::path& card) {
  return std::ranges::any_of(entries_of(card / "hwmon"), [](const fs::path& chip) {
    std::string label;
    std::ifstream(chip / "in1_label") >> label;
    return label == "vddnb";
  });
}

// In pci.ids a vendor's line is followed by those of its devices, which begin with one tab.
std::string name_in_pci_ids(const PciCard& card) {
  const std::string vendor = fmt::format("{:04x}  ", card.vendor_id),
                    device = fmt::format("\t{:04x}  ", card.device_id);
  for (const char* path : {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids"}) {
    std::ifstream file(path);
    bool is_its_vendor = false;
    for (std::string line; std::getline(file, line);) {
      if (!line.empty() && line.front() != '\t' && line.front() != '#') is_its_vendor = line.starts_with(vendor);
      if (is_its_vendor && line.starts_with(device)) return line.substr(device.size());
    }
  }
  return "GPU";
}

}  // namespace

std::vector<PciCard> read_pci_bus() {
  std::vector<PciCard> cards;
  for (const fs::path& folder : entries_of(sensors::pci_devices_folder())) {
    const uint32_t vendor_id = hex_in(folder / "vendor");
    if (!is_gpu(vendor_id, hex_in(folder / "class"))) continue;
    std::error_code unbound;
    PciCard card{.address = folder.filename(),
                 .vendor_id = vendor_id,
                 .device_id = hex_in(folder / "device"),
                 .kernel_driver = fs::read_symlink(folder / "driver", unbound).filename(),
                 .is_amd_apu = vendor_id == pci_vendor::amd && has_northbridge_voltage(folder)};
    for (const fs::path& node : entries_of(folder / "drm")) {
      if (node.filename().string().starts_with("renderD")) card.render_node = "/dev/dri" / node.filename();
    }
    cards.push_back(card);
  }
  return cards;
}

void complete_from_bus(DeviceInfo& device, const std::vector<PciCard>& bus) {
  if (device.kind != DeviceInfo::Kind::gpu) return;
  // The driver's address may lack its domain or be empty. It identifies a card if only one of that vendor fits it.
  const auto fits = [&](const PciCard& card) {
    return card.vendor_id == device.vendor_id && card.address.ends_with(device.pci);
  };
  const auto fitting = std::ranges::count_if(bus, fits);
  if (fitting == 1) {
    const PciCard& card = *std::ranges::find_if(bus, fits);
    device.pci = card.address;
    device.integrated = device.integrated || card.is_amd_apu;
  } else if (std::ranges::count(device.pci, ':') == 1) {
    device.pci = fitting == 0 ? "0000:" + device.pci : "";
  }
}

std::string model_of(const PciCard& card) {
  const char* vendor = card.vendor_id == pci_vendor::amd     ? "AMD"
                       : card.vendor_id == pci_vendor::intel ? "Intel"
                                                             : "NVIDIA";
  return fmt::format("{} {} [{:04x}:{:04x}]", vendor, name_in_pci_ids(card), card.vendor_id, card.device_id);
}

}  // namespace gimpsd
