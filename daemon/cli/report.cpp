// `gimpsd report`: runs the self-tests and short benchmarks in each arithmetic, and writes their results to a file that
// the card's owner can send to the developers. The file names models and drivers, and nothing that identifies a
// machine.
#include <algorithm>

#include "daemon/cli/bench_factoring.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/json_line.h"
#include "daemon/cli/selftest.h"
#include "daemon/common/files.h"
#include "daemon/common/log.h"
#include "daemon/devices/identifiers.h"
#include "daemon/devices/missing_drivers.h"
#include "daemon/sensors/sensor.h"
#include "engine/work/benchmark/benchmark.h"
#include "primenet/result.h"

namespace gimpsd::cli {
namespace {

constexpr uint32_t gpu_exponent = 148'000'003;
constexpr uint32_t cpu_exponent = 800'011;
constexpr unsigned factoring_bits = 77;

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

class Report {
 public:
  explicit Report(std::filesystem::path file) : file_(std::move(file)) {}

  void describe_machine(const Devices& present) {
    for (const auto& device : present) json_["devices"].push_back(description(device->info()));
    for (const PciCard& card : cards_without_driver(present, read_pci_bus())) {
      json_["cards_without_driver"].push_back({{"model", model_of(card)}, {"kernel_driver", card.kernel_driver}});
    }
    save();
  }

  void examine(const Device& device, Arithmetic wanted) {
    const DeviceInfo& info = device.info();
    print_line(log::sanitized(describe(info)));
    const uint32_t p = info.kind == DeviceInfo::Kind::gpu ? gpu_exponent : cpu_exponent;
    step(info, wanted, "default plan", p, [&](Json& entry) {
      const std::vector<std::string> plans = device.plans({.exponent = p, .arithmetic = wanted});
      if (!plans.empty()) entry["plan"] = plans.front();
    });
    for (const Arithmetic arithmetic : arithmetics_to_try(info, wanted)) {
      for (const Check& check : checks_for(device, arithmetic)) {
        step(info, arithmetic, fmt::format("selftest {}", check.work), check.exponent, [&](Json& entry) {
          const CheckResult result = check.run();
          entry.update({{"plan", result.plan}, {"fallback", shareable(result.fallback)}});
          if (!result.trouble.empty()) throw DeviceError(result.trouble);
        });
      }
      step(info, arithmetic, "bench PRP", p, [&](Json& entry) { time_squarings(device, arithmetic, p, entry); });
      step(info, arithmetic, "bench TF", gpu_exponent, [&](Json& entry) {
        const FactoringSpeed speed = time_factoring(device, arithmetic, gpu_exponent, factoring_bits);
        entry.update({{"plan", speed.method}, {"candidates_per_second", speed.candidates_per_second}});
      });
    }
  }

  // Returns whether every step passed.
  bool finish() {
    json_["finished"] = true;
    save();
    return all_passed_;
  }

 private:
  static std::vector<Arithmetic> arithmetics_to_try(const DeviceInfo& device, Arithmetic wanted) {
    if (wanted != Arithmetic::automatic || device.kind == DeviceInfo::Kind::gmp) return {wanted};
    std::vector<Arithmetic> all;
    for (const ArithmeticNames& names : arithmetics) {
      const bool is_lacking = names.arithmetic == Arithmetic::fp64 && !device.has_fp64;
      if (names.arithmetic != Arithmetic::automatic && !is_lacking) all.push_back(names.arithmetic);
    }
    return all;
  }

  // Every text that comes from a driver passes through here.
  Json shareable(const std::string& text) const { return cli::or_null(without_identifiers(text, names_)); }

  Json description(const DeviceInfo& device) const {
    return {{"number", device.number},
            {"name", shareable(device.name)},
            {"vendor", shareable(device.vendor)},
            {"platform", shareable(device.platform)},
            {"driver", shareable(device.driver)},
            {"gpu", device.kind == DeviceInfo::Kind::gpu},
            {"integrated", device.integrated},
            {"has_pci_address", !device.pci.empty()},
            {"duplicate_of", cli::or_null(device.duplicate_of)},
            {"unusable", shareable(device.unusable)},
            {"memory_bytes", device.memory_bytes},
            {"local_memory_bytes", device.local_memory_bytes},
            {"clock_mhz", device.clock_mhz},
            {"fp64", device.has_fp64}};
  }

  void time_squarings(const Device& device, Arithmetic arithmetic, uint32_t p, Json& entry) const {
    const sensors::Sensor sensor = sensors::sensor_of(device.info());
    sensor();  // Intel's power is the growth of a counter between two readings.
    const auto note_fallback = [&](const std::string& why) { entry["fallback"] = shareable(why); };
    const Benchmark result =
        run_benchmark(device, {.engine = {.exponent = p, .arithmetic = arithmetic, .on_fallback = note_fallback}});
    const sensors::Reading reading = sensor();
    entry.update({{"plan", result.method.plan},
                  {"us_per_iteration", 1e6 * result.seconds_per_squaring},
                  {"max_roundoff", result.accuracy.max_roundoff},
                  {"temperature_celsius", or_null(reading.temperature_celsius)},
                  {"power_watts", or_null(reading.power_watts)}});
    if (!result.check_passed) throw DeviceError("the closing check failed");
  }

  // The step is saved before it runs, so that the file names it if the driver then hangs or crashes.
  void step(const DeviceInfo& device, Arithmetic arithmetic, const std::string& name, uint32_t exponent,
            const std::function<void(Json& entry)>& run) {
    json_["steps"].push_back({{"device", device.number},
                              {"arithmetic", name_of(arithmetic)},
                              {"step", name},
                              {"exponent", exponent},
                              {"passed", nullptr}});
    save();
    Json& entry = json_["steps"].back();
    std::string trouble;
    try {
      run(entry);
    } catch (const std::exception& error) {
      trouble = error.what();
    }
    entry.update({{"passed", trouble.empty()}, {"reason", shareable(trouble)}});
    all_passed_ = all_passed_ && trouble.empty();
    print_line(fmt::format("  {:<8} {:<13} M{:<10} {}", name_of(arithmetic), name, exponent,
                           trouble.empty() ? "passed" : "FAILED: " + log::sanitized(trouble)));
  }

  void save() const { replace_file(file_, json_.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"); }

  std::filesystem::path file_;
  std::vector<std::string> names_ = local_names();
  Json json_{{"format", 1},
             {"version", primenet::program_version()},
             {"finished", false},
             {"devices", Json::array()},
             {"cards_without_driver", Json::array()},
             {"steps", Json::array()}};
  bool all_passed_ = true;
};

}  // namespace

Exit report(const CommonOptions& common, const std::filesystem::path& file) {
  if (!file.has_filename() || (exists(file) && !is_regular_file(file))) {
    throw std::invalid_argument(fmt::format("the report needs the name of a file, and \"{}\" is none", file.string()));
  }
  const config::Settings settings = read_settings(common);
  Report report(absolute(file));
  Devices chosen;
  try {
    chosen = choose_devices(settings.use_devices, WithoutGpu::use_cpu);
  } catch (const NoDevice& error) {
    if (!settings.use_devices.empty()) throw;
    log::error("{}", error.what());  // The report still says which cards lack a driver.
  }
  for (const auto& device : chosen) require_idle(device->info(), common);

  report.describe_machine(all_devices());
  for (const auto& device : chosen) report.examine(*device, arithmetic_for(settings, device->info()));
  const bool all_passed = report.finish();
  print_line(fmt::format("Wrote {}. Please attach it to an issue where you got gimpsd's source.",
                         log::sanitized(file.string())));
  return chosen.empty() ? Exit::no_device : all_passed ? Exit::done : Exit::failed;
}

}  // namespace gimpsd::cli
