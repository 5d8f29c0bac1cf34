// `gimpsd demo`: the real service, in a temporary state folder, against the practice server.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "daemon/cli/commands.h"
#include "daemon/log.h"
#include "daemon/practice/host.h"
#include "daemon/service/runtime.h"
#include "engine/work/numbers.h"

namespace gimpsd::cli {
namespace {

namespace fs = std::filesystem;
using practice::Ledger;
using practice::Task;

constexpr size_t tests_per_device = 2;
// Large enough for a transform, small enough for the server to repeat, and past the prime M11213.
constexpr uint32_t least_exponent = 12'000;

class TemporaryFolder {
 public:
  TemporaryFolder() {
    if (::mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path path() const { return path_; }

 private:
  std::string path_ = fs::temp_directory_path() / "gimpsd-demo-XXXXXX";
};

// The user's own settings are not read, so nothing can reach PrimeNet.
config::Settings demo_settings(const CommonOptions& common, const practice::Host& host) {
  config::Settings settings;
  settings.primenet = {.user = "demo",
                       .computer = "demo",
                       .cert_min_exponent = 0,
                       .url = host.url(),
                       .proof_url = host.proof_url(),
                       .retry_seconds = 1};
  settings.every_device.max_assignments = 1;  // or the first device to ask would take all there is
  if (!common.arithmetic.empty()) settings.every_device.arithmetic = common.arithmetic;
  settings.storage.keep_free_gib = 0;
  return settings;
}

void offer_tests(Ledger& ledger, size_t count) {
  for (uint32_t p = least_exponent; ledger.tasks.size() < count; ++p) {
    if (is_exponent(p)) ledger.offer_test(p);
  }
}

// Prints a row for the test, and returns whether it went all the way.
bool show_test(const Ledger& ledger, const Task& test, const Devices& devices) {
  const uint32_t p = test.assignment.exponent;
  const auto done_by = [&](const Task& task) {
    return task.state == Task::State::done ? "device " + devices.at(task.worker)->info().number : "missing";
  };
  const auto proof = std::ranges::find(ledger.proofs, p, &practice::Proof::exponent);
  const bool announced = proof != ledger.proofs.end();
  const bool verified = announced && proof->state == practice::Proof::State::verified;
  const auto cert = std::ranges::find_if(
      ledger.tasks, [&](const Task& task) { return task.is_cert() && task.assignment.exponent == p; });
  const bool offered = cert != ledger.tasks.end();
  print_line(fmt::format("M{:<8}{:<12}{:<18}{:<10}{}", p, done_by(test), announced ? proof->res64 : "-",
                         verified ? "verified" : "missing", offered ? done_by(*cert) : "missing"));
  return test.state == Task::State::done && verified && offered && cert->state == Task::State::done;
}

bool show_ledger(const Ledger& ledger, size_t tests, const Devices& devices) {
  print_line("What the practice server accepted, and checked with GMP:");
  print_line(fmt::format("{:<9}{:<12}{:<18}{:<10}{}", "Number", "Tested by", "Residue", "Proof", "Certified by"));
  size_t complete = 0;
  for (size_t i = 0; i < tests; ++i) complete += show_test(ledger, ledger.tasks[i], devices) ? 1 : 0;
  for (const std::string& complaint : ledger.complaints) print_line("Refused: " + complaint);
  print_line(fmt::format("{} of {} assignments were tested, reported, proved and certified.", complete, tests));
  return complete == tests && ledger.complaints.empty();
}

}  // namespace

Exit demo(const CommonOptions& common) {
  ::setenv("no_proxy", "*", 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
  const Devices devices = choose_devices(common.devices, WithoutGpu::use_cpu);
  const size_t tests = tests_per_device * devices.size();

  practice::Server server;
  server.edit([&](Ledger& ledger) { offer_tests(ledger, tests); });
  const practice::Host host(server);
  log::info("A practice server at {} stands in for PrimeNet, with {} small tests on offer", host.url(), tests);

  const config::Settings settings = demo_settings(common, host);
  std::vector<service::DeviceChoice> choices;
  for (const auto& device : devices) {
    choices.push_back({device, settings.every_device, arithmetic_for(settings, device->info())});
  }
  const bool ran = service::run(TemporaryFolder().path(), settings, choices, true);
  return show_ledger(server.ledger(), tests, devices) && ran ? Exit::done : Exit::failed;
}

}  // namespace gimpsd::cli
