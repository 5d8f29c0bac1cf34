#include "daemon/sensors/sensor.h"

#include <dlfcn.h>

#include <chrono>
#include <fstream>
#include <initializer_list>
#include <utility>

#include "daemon/common/user_folders.h"

namespace gimpsd::sensors {
namespace {

namespace fs = std::filesystem;

// NVIDIA's management library comes with the driver, so it is loaded by name. Each function returns 0 on success.
class Nvml {
 public:
  Nvml(DeviceInfo device, std::string library) : device_(std::move(device)), library_name_(std::move(library)) {}

  Reading operator()() {
    if (card_ == nullptr && !find_card()) return {};
    constexpr int gpu_die = 0;  // NVML_TEMPERATURE_GPU
    unsigned celsius = 0;
    unsigned milliwatts = 0;
    Reading reading;
    if (call("nvmlDeviceGetTemperature", card_, gpu_die, &celsius)) reading.temperature_celsius = celsius;
    if (call("nvmlDeviceGetPowerUsage", card_, &milliwatts)) reading.power_watts = milliwatts / 1e3;
    if (!reading.temperature_celsius && !reading.power_watts)
      card_ = nullptr;  // A card that is reset has a new handle.
    return reading;
  }

 private:
  // The library is never shut down or unloaded, since the other cards' sensors share it.
  bool find_card() {
    if (library_ == nullptr) library_ = ::dlopen(library_name_.c_str(), RTLD_NOW | RTLD_LOCAL);
    started_ = started_ || (library_ != nullptr && call("nvmlInit_v2"));
    return started_ && (call("nvmlDeviceGetHandleByUUID", ("GPU-" + device_.uuid).c_str(), &card_) ||
                        call("nvmlDeviceGetHandleByPciBusId_v2", device_.pci.c_str(), &card_));
  }

  template <typename... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library_, name));
    return function != nullptr && function(arguments...) == 0;
  }

  DeviceInfo device_;
  std::string library_name_;
  void* library_ = nullptr;
  bool started_ = false;
  void* card_ = nullptr;
};

// The kernel's files hold thousandths of a degree, microwatts and microjoules. AMD's driver gives the power, and
// Intel's only a count of energy, whose growth between two readings is the power.
class Hwmon {
 public:
  explicit Hwmon(fs::path folder) : folder_(std::move(folder)) {}

  Reading operator()() {
    Reading reading{.temperature_celsius = first_of({"temp1_input", "temp2_input"}, 1e3),
                    .power_watts = first_of({"power1_average", "power1_input"}, 1e6)};
    const Count now{first_of({"energy1_input", "energy2_input"}, 1e6), std::chrono::steady_clock::now()};
    const Count before = std::exchange(count_, now);
    if (!reading.power_watts && now.joules && before.joules && *now.joules >= *before.joules) {
      reading.power_watts =
          (*now.joules - *before.joules) / std::chrono::duration<double>(now.time - before.time).count();
    }
    return reading;
  }

 private:
  struct Count {
    std::optional<double> joules;
    std::chrono::steady_clock::time_point time;
  };

  // The folder is searched at each reading, because the N in hwmonN changes when the driver is loaded again.
  std::optional<double> first_of(std::initializer_list<const char*> names, double per_unit) const {
    std::error_code error;
    for (const char* name : names) {
      for (fs::directory_iterator chip(folder_, error), end; chip != end; chip.increment(error)) {
        if (double value = 0; std::ifstream(chip->path() / name) >> value) return value / per_unit;
      }
    }
    return {};
  }

  fs::path folder_;
  Count count_;
};

}  // namespace

fs::path pci_devices_folder() {
  const std::string given = environment("GIMPSD_PCI_DEVICES");
  return given.empty() ? "/sys/bus/pci/devices" : given;
}

Sensor sensor_of(const DeviceInfo& device, const Sources& sources) {
  // Under Mesa an NVIDIA card has the kernel's nouveau driver, which provides hwmon files and not NVML.
  if (device.vendor.starts_with("NVIDIA") && device.platform != "rusticl") return Nvml(device, sources.nvml);
  if (!device.pci.empty()) return Hwmon(sources.pci_devices / device.pci / "hwmon");
  return [] { return Reading{}; };
}

}  // namespace gimpsd::sensors
