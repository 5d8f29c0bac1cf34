#include "daemon/cli/command_line.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <functional>

#include "daemon/cli/commands.h"
#include "daemon/cli/restore_ownership.h"
#include "daemon/common/log.h"
#include "daemon/common/user_folders.h"
#include "daemon/store/state_folder.h"
#include "engine/factoring/searcher.h"
#include "engine/work/prp/proof_file.h"
#include "primenet/result.h"
#include "primenet/server_text.h"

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
    add_service_commands();
    add_control_commands();
    add_commands_to_hand_in();
    add_commands();
    add_exchange_commands();
  }

  Exit run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
      if (!chosen_) throw CLI::RequiredError("A command");
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? Exit::done : Exit::bad_input;
    }
    common_.dir_given = !common_.dir.empty();
    if (!common_.dir_given) common_.dir = default_state_folder();
    return chosen_();
  }

 private:
  void add_service_commands() {
    add("run", "Run the service", [this] {
      return cli::run(common_, until_idle_);
    }).add_flag("--until-idle", until_idle_, "Exit once no work is left or on offer, and all is delivered");
    CLI::App& watch = add(
        "demo", "Watch the service at work for a practice server on this machine",
        [this] { return demo(common_, std::chrono::seconds(linger_)); }, Reports::yes);
    add_number(watch, "--linger", linger_, 0,
               "Seconds for which the status page stays up after the work [60 on a terminal, else 0]");
    add("init", "Write a commented settings file", [this] { return init(common_, user_); })
        .add_option("--user", user_, "Your PrimeNet user id [none: offline]")
        ->type_name("NAME");
    add("check", "Check the settings and worktodo.txt", [this] { return check(common_); }, Reports::yes);
    CLI::App& which = *add("identity", "Say which PrimeNet computer a state folder is",
                           [this] { return identity(common_, identity_); })
                           .add_option_group("Which")
                           ->require_option(1);
    which.add_flag("--moved", identity_.moved, "The folder was moved here: keep its identity and assignments");
    which.add_flag("--copied", identity_.copied, "The original goes on: register as a new computer");
    which.add_option("--guid", identity_.guid, "After a lost disk: be this computer, and recover its assignments");
  }

  void add_control_commands() {
    using control::Verb;
    add(
        "status", "Show what the service is doing, here or on other hosts",
        [this] { return show_status(common_, urls_); }, Reports::yes)
        .add_option("--url", urls_, "A host's status page, or its name; repeat it for more [this host]")
        ->type_name("URL");
    add("add", "Add work, for whichever device is free first or for --device",
        [this] { return cli::add(common_, line_); })
        .add_option("LINE", line_, "A worktodo line, or an exponent for a PRP test")
        ->type_name("")
        ->required();
    add("pause", "Save the jobs and free all devices, or --device", [this] { return order(common_, Verb::pause); });
    add("finish", "Fetch no new work for any device, or for --device", [this] { return order(common_, Verb::finish); });
    add("resume", "Undo pause and finish", [this] { return order(common_, Verb::resume); });
    add_unreserve();
    add_exponents(add("resend", "Release held results and proofs", [this] { return resend(common_, exponents_); }),
                  "Only those of these, even a held prime [all but primes]");
    add("alert", "Try the channels for alerts", [this] { return test_alerts(common_); })
        .add_flag("--test")
        ->description("Send a test alert through each, and call the heartbeat address")
        ->required();
  }

  void add_commands_to_hand_in() {
    CLI::App& list = add("results", "Print the result lines, as for the website's form",
                         [this] { return results(common_, results_); });
    list.add_flag("--unsent", results_.unsent, "Only those that the server lacks");
    list.add_flag("--mark-sent", results_.mark_sent, "Never send or print again those that --unsent last printed");
    list.add_flag("--mersenne-ca", results_.mersenne_ca, "Those for mersenne.ca's form: exponents from 10^9 up");
    CLI::App& send = add("upload", "Upload proofs whose results were handed in by hand",
                         [this] { return upload(common_, proofs_, user_); });
    send.add_option("PROOF", proofs_, "Proof files of any GIMPS program")->type_name("")->required();
    send.add_option("--user", user_, "The account that reported the results [the results' user, or the settings']")
        ->type_name("NAME");
  }

  void add_unreserve() {
    CLI::App& which = *add("unreserve", "Drop work and give it back to PrimeNet",
                           [this] { return order(common_, control::Verb::unreserve, exponents_); })
                           .add_option_group("Which")
                           ->require_option(1);
    add_exponents(which, "The work on these");
    which.add_flag("--all")->description("All the work that is not begun");
  }

  void add_exponents(CLI::App& command, const std::string& help) {
    const auto read = [this](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) exponents_.push_back(to_number("EXPONENT", text, 3));
    };
    command.add_option_function<std::vector<std::string>>("EXPONENT", read, help)->type_name("");
  }

  void add_commands() {
    add_test();
    add(
        "verify", "Check a proof: exit 0 if it is valid, 1 if not", [this] { return verify(common_, proof_); },
        Reports::yes)
        .add_option("FILE", proof_, "A PRP proof of version 2")
        ->type_name("")
        ->required();
    add_bench();
    add_tune();
    add("devices", "List the devices, with their selectors", [this] { return devices(common_); }, Reports::yes);
    add("selftest", "Check each device against known answers", [this] { return selftest(common_); }, Reports::yes);
    add("report", "Test and time each card, and write a file to send to the developers",
        [this] { return report(common_, report_file_); })
        .add_option("FILE", report_file_, fmt::format("Where to write it [{}]", report_file_.string()))
        ->type_name("");
  }

  void add_exchange_commands() {
    add(
        "import", "Take over the work of PRPLL, gpuowl 7, mfaktc or AutoPrimeNet",
        [this] { return import_work(common_, peer_folders_); }, Reports::yes)
        .add_option("FOLDER", peer_folders_, "Their working folders, which are only read")
        ->type_name("")
        ->required();
    add(
        "export", "Write the work, saves and unsent results as PRPLL reads them",
        [this] { return export_work(common_, export_folder_); }, Reports::yes)
        .add_option("FOLDER", export_folder_, "A new folder, or one that PRPLL has used")
        ->type_name("")
        ->required();
  }

  void add_test() {
    CLI::App& command = add(
        "test", "Run one job in the foreground; it resumes, and is never sent to PrimeNet",
        [this] {
          const RestoreOwnership keeper(common_.dir);
          return test(common_, test_);
        },
        Reports::yes);
    command.add_option("WORK", test_.work, "An exponent, for a PRP test, or a worktodo line")
        ->type_name("")
        ->required();
    add_number(command, "--iterations", test_.iterations, 0, "Stop after so many from the start, and print the res64");
    add_number(command, "--proof-power", test_.proof_power, 0, "0 for no proof [the best that fits the disk]",
               max_proof_power);
    add_number(command, "--inject-fault", test_.inject_fault, 0,
               "Flip a random bit at this iteration, for the check to find");
    add_plan(command, test_.plan);
  }

  void add_bench() {
    CLI::App& command =
        add("bench", "Time the loop of a kind of work", [this] { return bench(common_, bench_); }, Reports::yes);
    add_number(command, "--exponent", bench_.exponent, 3, fmt::format("A prime [{}]", bench_.exponent));
    add_number(command, "--iterations", bench_.iterations, 1, "How many to time [20000, or fewer on a slow device]");
    add_number(command, "--jobs", bench_.jobs, 1, "Tests at once; the time is per squaring done [1]", 16);
    command.add_option("--work", bench_.work, "What to time [prp]")
        ->check(CLI::IsMember({"prp", "ll", "p-1-stage-1", "p-1-stage-2", "proof", "tf"}));
    add_number(command, "--proof-power", bench_.proof_power, 0, "For --work proof [the best]", max_proof_power);
    add_number(command, "--bits", bench_.bits, 2, "For --work tf: the level's end [77]", factoring::most_bits);
    add_plan(command, bench_.plan);
    command.add_flag("--watch", bench_.watch, "Measure the round-off of every squaring, which is slower");
  }

  void add_tune() {
    CLI::App& command = add(
        "tune", "Time many plans on each device, and remember the best", [this] { return tune(common_, tune_); },
        Reports::yes);
    add_number(command, "--exponent", tune_.exponent, 3,
               fmt::format("A prime of the length to tune [{}]", tune_.exponent));
    add_number(command, "--seconds", tune_.seconds, 1,
               fmt::format("The most time for each device [{}]", tune_.seconds));
  }

  // In decimal only: left to itself, CLI11 would read 0100 as octal.
  static uint32_t to_number(const std::string& name, const std::string& text, uint32_t least,
                            uint32_t most = 1U << 31) {
    const auto value = primenet::to_number<uint32_t>(text);
    if (value && *value >= least && *value <= most) return *value;
    throw CLI::ValidationError(name, fmt::format("{} is not a whole number from {} to {}", text, least, most));
  }

  template <typename Number>
  static void add_number(CLI::App& command, const std::string& name, Number& number, uint32_t least,
                         const std::string& help, uint32_t most = 1U << 31) {
    const auto read = [&number, name, least, most](const std::string& text) {
      number = to_number(name, text, least, most);
    };
    command.add_option_function<std::string>(name, read, help)->type_name("N");
  }

  static void add_plan(CLI::App& command, std::string& plan) {
    command.add_option("--plan", plan, "The transform, as bench names it [the best for the device]")->type_name("SPEC");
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

  // These options may stand before the command or after it.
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
    std::vector<std::string> arithmetic_names;
    arithmetic_names.reserve(arithmetics.size());
    for (const ArithmeticNames& names : arithmetics) arithmetic_names.emplace_back(names.name);
    common(app.add_option("--arithmetic", common_.arithmetic, "The numbers that transforms use [auto]"), "KIND")
        ->check(CLI::IsMember(arithmetic_names));
  }

  CLI::App app_{"Runs GIMPS work on every GPU of a machine.", "gimpsd"};
  std::function<Exit()> chosen_;
  CommonOptions common_;
  bool until_idle_ = false;
  unsigned linger_ = ::isatty(STDOUT_FILENO) == 1 ? 60 : 0;
  std::string user_;
  std::vector<std::string> urls_;
  std::string line_;
  std::vector<uint32_t> exponents_;
  IdentityOptions identity_;
  ResultsOptions results_;
  std::vector<std::filesystem::path> proofs_;
  TestOptions test_;
  BenchOptions bench_;
  TuneOptions tune_;
  std::filesystem::path proof_;
  std::filesystem::path report_file_ = "gimpsd-report.json";
  std::vector<std::filesystem::path> peer_folders_;
  std::filesystem::path export_folder_;
};

// If a standard stream is closed, the next file to be opened gets its number, and would then receive the log or a
// driver's output. So /dev/null is opened in its place, read-only, so that writing to the stream still fails.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

Exit exit_code(const std::exception& error) {
  if (dynamic_cast<const std::invalid_argument*>(&error)) return Exit::bad_input;
  if (dynamic_cast<const NoDevice*>(&error) || dynamic_cast<const NoUsablePlan*>(&error)) return Exit::no_device;
  if (dynamic_cast<const store::FolderInUse*>(&error) || dynamic_cast<const DeviceInUse*>(&error)) return Exit::in_use;
  return Exit::failed;
}

}  // namespace

Exit run_command_line(int argc, char** argv) noexcept {
  fill_closed_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is then a failed write, like a full disk.
  try {
    return CommandLine().run(argc, argv);
  } catch (const std::exception& error) {
    log::write(log::Level::error, error.what());
    return exit_code(error);
  }
}

}  // namespace gimpsd::cli
