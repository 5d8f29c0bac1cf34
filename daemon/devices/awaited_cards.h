// Keeps track of the cards that a running service would use if their driver came up.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "daemon/devices/devices.h"

namespace gimpsd {

class AwaitedCards {
 public:
  // `present` are all the machine's devices if the service takes every GPU, and none if the user has named its devices.
  // `absent` are the selectors that named no device.
  AwaitedCards(Devices present, const Devices& in_use, std::vector<std::string> absent);

  // Reads the PCI bus, and returns a selector for each awaited card. A card in use that has left the bus is awaited
  // from then on, because this process's driver cannot reach it again.
  std::vector<std::string> selectors();

 private:
  Devices present_;
  std::set<std::string> in_use_;  // addresses, of those that were on the bus at the start
  std::set<std::string> awaited_;
};

}  // namespace gimpsd
