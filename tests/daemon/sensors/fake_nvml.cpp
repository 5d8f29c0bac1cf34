// Stands in for NVIDIA's management library, with two cards. The second reports no power.
#include <array>
#include <string_view>

namespace {

struct Card {
  std::string_view uuid, pci;
  unsigned celsius, milliwatts;
};
std::array cards{Card{"GPU-5c1e0a7b-31d2-4f6e-9a80-77b4c2d9e013", "0000:41:00.0", 63, 412'500},
                 Card{"GPU-00000000-31d2-4f6e-9a80-77b4c2d9e013", "0000:c1:00.0", 48, 0}};
bool started = false;

enum Status { success = 0, uninitialized = 1, invalid_argument = 2, not_supported = 3, not_found = 6 };

int find(std::string_view Card::* key, const char* wanted, void** handle) {
  if (!started) return uninitialized;
  for (Card& card : cards) {
    if (card.*key != wanted) continue;
    *handle = &card;
    return success;
  }
  return not_found;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int nvmlInit_v2() {
  started = true;
  return success;
}
int nvmlDeviceGetHandleByUUID(const char* uuid, void** handle) { return find(&Card::uuid, uuid, handle); }
int nvmlDeviceGetHandleByPciBusId_v2(const char* pci, void** handle) { return find(&Card::pci, pci, handle); }
int nvmlDeviceGetTemperature(void* handle, int sensor, unsigned* celsius) {
  *celsius = static_cast<Card*>(handle)->celsius;
  return sensor == 0 ? success : invalid_argument;
}
int nvmlDeviceGetPowerUsage(void* handle, unsigned* milliwatts) {
  *milliwatts = static_cast<Card*>(handle)->milliwatts;
  return *milliwatts > 0 ? success : not_supported;
}
}
// NOLINTEND(readability-identifier-naming)
