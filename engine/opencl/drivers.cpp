#include "engine/opencl/drivers.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "engine/opencl/probes.h"

namespace gimpsd::opencl {
namespace {

int rank(const DeviceInfo& info) {
  for (const char* maker : {"AMD Accelerated", "NVIDIA", "Intel"}) {
    if (info.platform.starts_with(maker)) return 0;
  }
  return info.platform == "rusticl" ? 1 : 2;
}

// Two devices of one driver are never the same, even at one address: they are partitions of a card. A device with no
// address may be any card of its vendor, and it is better to leave one out than to run twice on another.
bool may_be_same_card(const ListedDevice& a, const ListedDevice& b) {
  if (a.info.kind != DeviceInfo::Kind::gpu || b.info.kind != DeviceInfo::Kind::gpu) return false;
  if (a.device.getInfo<CL_DEVICE_PLATFORM>() == b.device.getInfo<CL_DEVICE_PLATFORM>()) return false;
  return a.info.pci.empty() || b.info.pci.empty() ? a.info.vendor_id == b.info.vendor_id : a.info.pci == b.info.pci;
}

// The device may inherit what was stored while the card ran under the other driver.
void add_ids(DeviceInfo& info, const DeviceInfo& other) {
  if (info.pci.empty() || info.pci != other.pci) return;
  std::vector<std::string> ids = other.other_ids;
  ids.push_back(other.id());
  for (const std::string& id : ids) {
    if (!info.is_known_as(id)) info.other_ids.push_back(id);
  }
  info.integrated = info.integrated || other.integrated;
}

}  // namespace

void choose_drivers(std::vector<ListedDevice>& listed) {
  for (ListedDevice& one : listed) {
    for (const ListedDevice& other : listed) {
      if (may_be_same_card(one, other)) add_ids(one.info, other.info);
    }
  }

  std::vector<size_t> order(listed.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return rank(listed[i].info); });
  for (size_t place = 0; place < order.size(); ++place) {
    ListedDevice& best = listed[order[place]];
    if (!best.info.is_preferred()) continue;
    std::vector<DeviceInfo*> successors;
    for (const size_t i : std::span(order).subspan(place + 1)) {
      if (listed[i].info.is_preferred() && may_be_same_card(best, listed[i])) successors.push_back(&listed[i].info);
    }
    if (successors.empty()) continue;
    if (const std::string failure = trivial_kernel_failure(best.device); !failure.empty()) {
      best.info.unusable = "its driver cannot run a trivial kernel: " + failure;
    } else {
      for (DeviceInfo* info : successors) info->duplicate_of = best.info.number;
    }
  }
}

}  // namespace gimpsd::opencl
