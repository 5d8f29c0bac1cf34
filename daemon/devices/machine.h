// The machine that the service runs on.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "config/settings.h"
#include "engine/device.h"
#include "primenet/request.h"

namespace gimpsd {

std::string host_name();
uint64_t host_memory_bytes();

// Identifies a machine, so that a state folder that was copied to another one is noticed.
struct Machine {
  std::string name;            // its machine id, a space and its host name
  std::set<std::string> gpus;  // UUIDs

  // Two machines are the same if both their id and their host name agree, since cards can be replaced. Otherwise they
  // are the same if they share a GPU. If either has no GPU with a UUID, the machine id alone decides.
  bool is_same_as(const Machine& earlier) const;
};

Machine this_machine(const std::vector<DeviceInfo>& devices = {});

// The hardware that is registered with PrimeNet, with the device in the place of the processor.
primenet::RegisterComputer describe_computer(const config::PrimeNetSettings& settings, const DeviceInfo& device);

}  // namespace gimpsd
