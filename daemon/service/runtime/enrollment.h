// Matches the devices of this run with those that the database remembers, so that each card keeps its queue.
#pragma once

#include <string>
#include <vector>

#include "daemon/devices/devices.h"
#include "daemon/store/database.h"

namespace gimpsd::service {

struct Enrollment {
  std::vector<store::DeviceRecord> records;  // in the order of the devices in use
  std::vector<std::string> vanished;         // ids, of the cards that are gone and that no new card has replaced
};

// What was stored under one of a card's other ids moves to its present id. `present` are all the machine's devices, or
// none if no card is to be missed.
Enrollment enroll(store::Database& database, const Devices& in_use, const Devices& present);

// The remembered cards that are not among the usable devices. One that was known only by its number cannot be missed.
std::vector<store::DeviceRecord> missing_cards(store::Database& database, const Devices& present);

}  // namespace gimpsd::service
