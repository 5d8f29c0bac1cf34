#include "daemon/devices/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <functional>
#include <iterator>

#include "daemon/common/log.h"
#include "daemon/common/user_folders.h"
#include "daemon/devices/machine.h"
#include "daemon/devices/missing_drivers.h"
#include "daemon/devices/nvidia_icd.h"
#include "daemon/devices/program_cache.h"
#include "daemon/tuning/timing_files.h"
#include "engine/gmp/reference.h"
#include "engine/opencl/fields/all_fields.h"
#include "engine/stopwatch.h"

namespace gimpsd {
namespace {

Devices those(const Devices& devices, const std::function<bool(const DeviceInfo&)>& condition) {
  Devices found;
  std::ranges::copy_if(devices, std::back_inserter(found), [&](const auto& one) { return condition(one->info()); });
  return found;
}

bool is_preferred_gpu(const DeviceInfo& device) {
  return device.kind == DeviceInfo::Kind::gpu && device.is_preferred();
}

// An integrated GPU's memory is the host's, and its driver may offer nearly all of it.
void bound_shared_memory(DeviceInfo& device) {
  if (device.integrated) device.memory_bytes = std::min(device.memory_bytes, host_memory_bytes() / 4);
}

// Why no GPU is used, card by card, with what to do about it.
std::string explain_no_gpu(const Devices& present, const std::vector<PciCard>& bus) {
  std::vector<std::string> sentences;
  for (const PciCard& card : cards_without_driver(present, bus)) sentences.push_back(advice_for(card));
  for (const auto& device : those(present, [](const DeviceInfo& one) { return one.kind == DeviceInfo::Kind::gpu; })) {
    const DeviceInfo& info = device->info();
    if (!info.unusable.empty()) {
      sentences.push_back(fmt::format("Cannot use {}: {}", describe(info), info.unusable));
    } else if (info.is_preferred()) {
      sentences.push_back(fmt::format("To work on the integrated GPU instead, use --device {}", info.number));
    }
  }
  if (sentences.empty()) sentences.emplace_back("The PCI bus shows no GPU from AMD, Intel or NVIDIA");
  return fmt::to_string(fmt::join(sentences, ". "));
}

Devices default_devices(const Devices& present, WithoutGpu without_gpu, const std::vector<PciCard>& bus) {
  if (Devices gpus = default_gpus(present, bus); !gpus.empty()) return gpus;
  const std::string why = explain_no_gpu(present, bus);
  Devices cpus =
      those(present, [](const DeviceInfo& one) { return one.kind == DeviceInfo::Kind::cpu && one.is_preferred(); });
  if (cpus.empty() || without_gpu == WithoutGpu::refuse) {
    throw NoDevice(fmt::format("no GPU found. {}. To work on the CPU, use --device {}", why,
                               cpus.empty() ? "gmp" : cpus.front()->info().number));
  }
  log::warning("no GPU found: falling back on the CPU, {}. {}", describe(cpus.front()->info()), why);
  return cpus;
}

// A PCI address names the card under each of its drivers, and then the best of them is meant.
std::shared_ptr<Device> selected(const Devices& present, const std::string& selector) {
  const Devices named = those(present, [&](const DeviceInfo& one) { return selects(selector, one); });
  if (named.empty()) {
    throw NoDevice(fmt::format("there is no device \"{}\"; `gimpsd devices` lists those that there are", selector));
  }
  return std::ranges::min(named, {}, [](const auto& one) {
    return std::pair(!one->info().unusable.empty(), !one->info().duplicate_of.empty());
  });
}

const std::string& card_of(const std::shared_ptr<Device>& device) {
  return device->info().duplicate_of.empty() ? device->info().number : device->info().duplicate_of;
}

}  // namespace

const Devices& all_devices() {
  static const Devices devices = [] {
    const NvidiaIcd while_the_loader_starts;
    const auto complete = [bus = read_pci_bus()](DeviceInfo& device) {
      complete_from_bus(device, bus);
      bound_shared_memory(device);
    };
    Devices found = opencl::find_devices(std::make_shared<DiskProgramCache>(cache_folder() / "programs"), complete);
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

Devices default_gpus(const Devices& present, const std::vector<PciCard>& bus) {
  const Devices gpus = those(present, is_preferred_gpu);
  Devices cards = those(gpus, [](const DeviceInfo& one) { return !one.integrated; });
  // If the card's driver is only late, the integrated GPU must not take over the card's queue meanwhile.
  const bool card_lacks_driver =
      std::ranges::any_of(cards_without_driver(present, bus), std::not_fn(&PciCard::is_reserved_for_a_guest));
  return cards.empty() && !card_lacks_driver ? gpus : cards;
}

Devices choose_among(const Devices& present, const std::vector<std::string>& selectors, WithoutGpu without_gpu,
                     const std::vector<PciCard>& bus) {
  if (selectors.empty()) return default_devices(present, without_gpu, bus);
  Devices chosen;
  std::vector<std::string> refusals;
  for (const std::string& selector : selectors) {
    const std::shared_ptr<Device> device = selected(present, selector);
    const auto same_card = std::ranges::find(chosen, card_of(device), card_of);
    if (!device->info().unusable.empty()) {
      refusals.push_back(fmt::format("cannot use {}: {}", describe(device->info()), device->info().unusable));
    } else if (same_card == chosen.end()) {
      chosen.push_back(device);
    } else if (*same_card != device) {
      log::warning("devices {} and {} are one card, which is used once", (*same_card)->info().number,
                   device->info().number);
      if (device->info().is_preferred()) *same_card = device;
    }
  }
  if (chosen.empty()) throw NoDevice(refusals.front());
  for (const std::string& refusal : refusals) log::warning("{}", refusal);
  return chosen;
}

Devices choose_devices(const std::vector<std::string>& selectors, WithoutGpu without_gpu) {
  // No OpenCL driver is loaded for GMP alone, so that it works even where loading one crashes.
  if (selectors == std::vector<std::string>{"gmp"}) return {gmp::device()};
  return choose_among(all_devices(), selectors, without_gpu, read_pci_bus());
}

std::vector<std::string> take_absent(std::vector<std::string>& selectors) {
  if (selectors.size() < 2) return {};
  const auto absent = std::ranges::stable_partition(selectors, [](const std::string& selector) {
    return !those(all_devices(), [&](const DeviceInfo& one) { return selects(selector, one); }).empty();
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
