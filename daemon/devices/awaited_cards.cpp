#include "daemon/devices/awaited_cards.h"

#include <algorithm>
#include <utility>

#include "daemon/devices/missing_drivers.h"

namespace gimpsd {
namespace {

bool is_on(const std::vector<PciCard>& bus, const std::string& address) {
  return std::ranges::count(bus, address, &PciCard::address) > 0;
}

}  // namespace

AwaitedCards::AwaitedCards(Devices present, const Devices& in_use, std::vector<std::string> absent)
    : present_(std::move(present)), awaited_(absent.begin(), absent.end()) {
  const std::vector<PciCard> bus = read_pci_bus();
  for (const auto& device : in_use) {
    if (is_on(bus, device->info().pci)) in_use_.insert(device->info().pci);
  }
}

std::vector<std::string> AwaitedCards::selectors() {
  const std::vector<PciCard> bus = read_pci_bus();
  for (const std::string& address : in_use_) {
    if (!is_on(bus, address)) awaited_.insert(address);
  }
  std::vector<std::string> all(awaited_.begin(), awaited_.end());
  if (present_.empty()) return all;
  for (const PciCard& card : cards_without_driver(present_, bus)) {
    if (!card.is_reserved_for_a_guest() && !card.is_amd_apu) all.push_back(card.address);
  }
  return all;
}

}  // namespace gimpsd
