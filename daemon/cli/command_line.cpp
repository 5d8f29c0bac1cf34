#include "daemon/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <functional>

#include "daemon/cli/commands.h"
#include "daemon/log.h"
#include "daemon/user_folders.h"
#include "primenet/result.h"

namespace gimpsd::cli {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", fmt::format("gimpsd {}", primenet::program_version()));
    app_.footer(
        "Exit codes: 0 done or stopped cleanly, 1 failed, 2 bad usage, settings or input,\n"
        "3 no usable device, 4 the state folder is in use.");
    app_.require_subcommand(0, 1);
    add_common_options(app_);
    add_commands();
  }

  Exit run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
      if (!chosen_) throw CLI::RequiredError("A command");
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? Exit::done : Exit::bad_input;
    }
    if (common_.dir.empty()) common_.dir = default_state_folder();
    return chosen_();
  }

 private:
  void add_commands() {
    add("devices", "List the devices, with their selectors", [this] { return devices(common_); }, Reports::yes);
  }

  enum class Reports { no, yes };

  CLI::App& add(const std::string& name, const std::string& summary, const std::function<Exit()>& action,
                Reports reports = Reports::no) {
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.callback([this, action] { chosen_ = action; });
    if (reports == Reports::yes) command.add_flag("--json", common_.json, "Print JSON");
    add_common_options(command);
    return command;
  }

  // They may stand before the command or after it.
  void add_common_options(CLI::App& app) {
    const auto common = [](CLI::Option* option, const char* value) {
      return option->type_name(value)->group("Common options");
    };
    const auto add_devices = [this](const std::vector<std::string>& more) {
      common_.devices.insert(common_.devices.end(), more.begin(), more.end());
    };
    common(app.add_option("--dir", common_.dir, "The state folder [$STATE_DIRECTORY, else ~/.local/state/gimpsd]"),
           "FOLDER");
    common(app.add_option("--config", common_.config, "The settings [gimpsd.toml in the state folder]"), "FILE");
    common(app.add_option_function<std::vector<std::string>>(
               "--device", add_devices, "A device's number, PCI address or UUID, or gmp [the GPUs]"),
           "SELECTOR")
        ->allow_extra_args(false);
    common(app.add_option("--arithmetic", common_.arithmetic, "The numbers that transforms use [auto]"), "KIND")
        ->check(CLI::IsMember({"auto", "fp64", "integer"}));
  }

  CLI::App app_{"Runs GIMPS work on every GPU of a machine.", "gimpsd"};
  std::function<Exit()> chosen_;
  CommonOptions common_;
};

Exit exit_code(const std::exception& error) {
  if (dynamic_cast<const std::invalid_argument*>(&error)) return Exit::bad_input;
  if (dynamic_cast<const NoDevice*>(&error) || dynamic_cast<const NoUsablePlan*>(&error)) return Exit::no_device;
  return Exit::failed;
}

}  // namespace

Exit run_command_line(int argc, char** argv) noexcept {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is then a failed write, like a full disk.
  try {
    return CommandLine().run(argc, argv);
  } catch (const std::exception& error) {
    log::write(log::Level::error, error.what());
    return exit_code(error);
  }
}

}  // namespace gimpsd::cli
