// `gimpsd tune`: a longer search for the best plan than a job makes by itself, on each device.
#include <algorithm>
#include <cstdlib>

#include "daemon/cli/commands.h"
#include "daemon/cli/json_line.h"
#include "daemon/cli/stop_signals.h"
#include "daemon/common/log.h"
#include "engine/gmp/reference.h"
#include "engine/math/numbers.h"
#include "engine/tuning/tuner.h"

namespace gimpsd::cli {
namespace {

using tuning::Timing;

struct Findings {
  tuning::Timings timings;  // none where GMP does the work
  tuning::Choice choice;
};

Findings search_on(const Device& device, const EngineRequest& request, double seconds) {
  const auto* tuner = dynamic_cast<const tuning::Tuner*>(&device);
  if (tuner == nullptr || request.exponent < least_for_a_transform) return {};
  log::info("timing plans for M{} on {}, for up to {}", request.exponent, describe(device.info()),
            log::duration(seconds));
  const auto tell = [](const Timing& timing) { log::info("{}", describe(timing)); };
  Findings findings{tuner->tune(request, {.seconds = seconds, .after_trial = tell})};
  if (std::ranges::count(findings.timings, Timing::Verdict::right, &Timing::verdict) == 0) {
    throw NoUsablePlan(fmt::format("no plan works on {}", describe(device.info())));
  }
  findings.choice = tuner->choice(request);
  return findings;
}

Json to_json(const std::optional<Timing>& timing) {
  if (!timing) return nullptr;
  const bool right = timing->verdict == Timing::Verdict::right;
  return {{"plan", timing->plan},
          {"jobs", timing->jobs},
          {"us_per_iteration", right ? Json(1e6 * timing->seconds) : Json()},
          {"noise", right ? Json(timing->noise) : Json()},
          {"reason", right ? Json() : Json(timing->trouble)}};
}

Json to_json(const DeviceInfo& device, const Findings& findings) {
  Json timings = Json::array();
  for (const Timing& timing : findings.timings) timings.push_back(to_json(timing));
  return {{"device", device.name},
          {"device_id", device.id()},
          {"best", to_json(findings.choice.alone)},
          {"best_pair", to_json(findings.choice.pair)},
          {"two_jobs_gain", findings.choice.room_for_another()},
          {"timings", timings}};
}

void print(const DeviceInfo& device, uint32_t exponent, const Findings& findings) {
  print_line(fmt::format("M{} on {}", exponent, log::sanitized(describe(device))));
  const std::optional<Timing>& alone = findings.choice.alone;
  const std::optional<Timing>& pair = findings.choice.pair;
  if (findings.timings.empty()) print_line("  GMP does this work, and has no plans to choose from");
  if (alone) print_line("  " + describe(*alone));
  if (pair) print_line("  " + describe(*pair));
  if (!alone || !pair) return;
  print_line(findings.choice.room_for_another()
                 ? fmt::format("  two jobs get {:.0f}% more done than one", 100 * (alone->seconds / pair->seconds - 1))
                 : "  two jobs gain too little over one");
}

}  // namespace

Exit tune(const CommonOptions& common, const TuneOptions& options) {
  // A signal ends the process at once: the driver's compiler cannot be interrupted, and there is nothing to save.
  const StopSignals signals;
  const std::stop_callback leave(signals.token(), [] { std::_Exit(static_cast<int>(Exit::done)); });

  if (!is_exponent(options.exponent)) {
    throw std::invalid_argument(fmt::format("the exponent {} is not a prime from 3 to 2^31", options.exponent));
  }
  const config::Settings settings = read_settings(common);
  Json results = Json::array();
  for (const auto& device : choose_devices(settings.use_devices, WithoutGpu::use_cpu)) {
    const DeviceInfo& info = device->info();
    require_idle(info, common);
    const EngineRequest request{.exponent = options.exponent,
                                .arithmetic = arithmetic_for(settings, info),
                                .memory_gib = settings_for(settings, info).memory_gib};
    const Findings findings = search_on(*device, request, options.seconds);
    results.push_back(to_json(info, findings));
    if (!common.json) print(info, options.exponent, findings);
  }
  if (common.json) print_json({{"exponent", options.exponent}, {"devices", results}});
  return Exit::done;
}

}  // namespace gimpsd::cli
