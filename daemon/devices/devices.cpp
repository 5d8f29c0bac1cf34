#include "daemon/devices/devices.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <iterator>

#include "daemon/common/log.h"
#include "daemon/common/user_folders.h"
#include "daemon/devices/nvidia_icd.h"
#include "daemon/devices/program_cache.h"
#include "daemon/tuning/timing_files.h"
#include "engine/gmp/reference.h"
#include "engine/opencl/fields/all_fields.h"
#include "engine/stopwatch.h"

namespace gimpsd {
namespace {

Devices of_kind(const Devices& devices, DeviceInfo::Kind kind) {
  Devices found;
  std::ranges::copy_if(devices, std::back_inserter(found), [&](const auto& one) { return one->info().kind == kind; });
  return found;
}

Devices default_devices(const Devices& present, WithoutGpu without_gpu) {
  if (Devices gpus = of_kind(present, DeviceInfo::Kind::gpu); !gpus.empty()) return gpus;
  Devices cpus = of_kind(present, DeviceInfo::Kind::cpu);
  if (cpus.empty()) throw NoDevice("no OpenCL device found; install your GPU's OpenCL driver, or use --device gmp");
  if (without_gpu == WithoutGpu::refuse) {
    throw NoDevice(fmt::format("no GPU found; to work on the CPU, use --device {}", cpus.front()->info().number));
  }
  log::warning("no GPU found: falling back on the CPU, {}", describe(cpus.front()->info()));
  return cpus;
}

}  // namespace

const Devices& all_devices() {
  static const Devices devices = [] {
    const NvidiaIcd while_the_loader_starts;
    Devices found = opencl::find_devices(std::make_shared<DiskProgramCache>(cache_folder() / "programs"));
    const tuning::Surroundings surroundings{std::make_shared<tuning::TimingFiles>(cache_folder() / "timings"),
                                            opencl::hash_of_kernels(),
                                            [stopwatch = Stopwatch()] { return stopwatch.seconds(); }};
    for (auto& device : found) device = std::make_shared<tuning::Tuner>(device, surroundings);
    found.push_back(gmp::device());
    return found;
  }();
  return devices;
}

bool selects(std::string_view selector, const DeviceInfo& device) {
  const std::string name = boost::to_lower_copy(std::string(selector));
  // lspci leaves out the domain of an address; nvidia-smi gives it eight digits, and writes GPU- before a UUID.
  const bool by_pci = name == device.pci || "0000:" + name == device.pci || name == "0000" + device.pci;
  const bool by_uuid = name == device.uuid || name == "gpu-" + device.uuid;
  return name == device.number || (by_pci && !device.pci.empty()) || (by_uuid && !device.uuid.empty());
}

Devices choose_among(const Devices& present, const std::vector<std::string>& selectors, WithoutGpu without_gpu) {
  if (selectors.empty()) return default_devices(present, without_gpu);
  Devices chosen;
  for (const std::string& selector : selectors) {
    const auto found = std::ranges::find_if(present, [&](const auto& one) { return selects(selector, one->info()); });
    if (found == present.end()) {
      throw NoDevice(fmt::format("there is no device \"{}\"; `gimpsd devices` lists those that there are", selector));
    }
    if (std::ranges::count(chosen, *found) == 0) chosen.push_back(*found);
  }
  return chosen;
}

Devices choose_devices(const std::vector<std::string>& selectors, WithoutGpu without_gpu) {
  // GMP serves even where an OpenCL driver crashes on being loaded.
  if (selectors == std::vector<std::string>{"gmp"}) return {gmp::device()};
  return choose_among(all_devices(), selectors, without_gpu);
}

std::vector<std::string> take_absent(std::vector<std::string>& selectors) {
  if (selectors.size() < 2) return {};
  const auto absent = std::ranges::stable_partition(selectors, [](const std::string& selector) {
    return std::ranges::any_of(all_devices(), [&](const auto& device) { return selects(selector, device->info()); });
  });
  if (absent.size() == selectors.size()) return {};
  std::vector<std::string> taken(absent.begin(), absent.end());
  selectors.resize(selectors.size() - taken.size());
  return taken;
}

const config::DeviceSettings& settings_for(const config::Settings& settings, const DeviceInfo& device) {
  for (const auto& section : settings.device_sections) {
    if (selects(section.selector, device)) return section.settings;
  }
  return settings.every_device;
}

Arithmetic arithmetic_for(const config::Settings& settings, const DeviceInfo& device) {
  return arithmetic_named(settings_for(settings, device).arithmetic).arithmetic;
}

LucasCheck lucas_check_for(const config::Settings& settings, const DeviceInfo& device) {
  return settings_for(settings, device).ll_check == "jacobi" ? LucasCheck::jacobi : LucasCheck::twice;
}

std::string describe(const DeviceInfo& device) { return fmt::format("device {} ({})", device.number, device.name); }

}  // namespace gimpsd
