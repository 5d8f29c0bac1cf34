// Tells the user which GPUs on the PCI bus gimpsd cannot use, and what each of them needs.
#pragma once

#include <string>
#include <vector>

#include "daemon/devices/devices.h"
#include "daemon/devices/pci_bus.h"

namespace gimpsd {

// The cards that no usable OpenCL device stands for.
std::vector<PciCard> cards_without_driver(const Devices& present, const std::vector<PciCard>& bus);

// One sentence that names the card and says what to install or set.
std::string advice_for(const PciCard& card);

}  // namespace gimpsd
