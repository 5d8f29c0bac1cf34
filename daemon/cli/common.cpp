#include "daemon/cli/common.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "daemon/cli/json_line.h"
#include "daemon/cli/running_service.h"
#include "daemon/common/log.h"

namespace gimpsd::cli {

config::Settings read_settings(const CommonOptions& options) {
  if (!options.config.empty() && !std::filesystem::exists(options.config)) {
    throw std::invalid_argument(fmt::format("the settings file {} does not exist", options.config.string()));
  }
  config::Settings settings = config::load_settings(options.settings_file());
  if (!options.devices.empty()) settings.use_devices = options.devices;
  if (!options.arithmetic.empty()) {
    settings.every_device.arithmetic = options.arithmetic;
    for (auto& section : settings.device_sections) section.settings.arithmetic = options.arithmetic;
  }
  return settings;
}

std::shared_ptr<Device> one_device(const CommonOptions& options, const config::Settings& settings) {
  if (options.devices.size() > 1) throw std::invalid_argument("this command uses one device; give --device once");
  std::vector<std::string> selectors = settings.use_devices;
  for (const std::string& absent : take_absent(selectors)) log::warning("there is no device \"{}\"", absent);
  return choose_devices(selectors, WithoutGpu::use_cpu).front();
}

void require_idle(const DeviceInfo& device, const CommonOptions& common) {
  try {
    const std::optional<control::Reply> reply = ask_service(common, {control::Verb::status});
    if (!reply) return;
    const Json status = Json::parse(text_of(reply, common));
    for (const Json& one : status.at("devices")) {
      if (!device.is_known_as(one.at("id").get<std::string>()) || one.at("jobs").empty()) continue;
      throw DeviceInUse(fmt::format("the service is working on {}; run `gimpsd pause` first", describe(device)));
    }
  } catch (const control::Forbidden&) {
    log::warning("the service cannot be asked whether it uses {}; if it does, pause it", describe(device));
  }
}

void print_line(const std::string& line) {
  if (std::puts(line.c_str()) == EOF || std::fflush(stdout) == EOF) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace gimpsd::cli
