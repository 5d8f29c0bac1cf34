// `gimpsd selftest`: each device against answers that come from elsewhere.
#include <array>

#include "daemon/cli/commands.h"
#include "daemon/cli/json_line.h"
#include "daemon/log.h"
#include "engine/work/chain.h"
#include "engine/work/numbers.h"
#include "engine/work/self_test.h"

namespace gimpsd::cli {
namespace {

// The res64 of 3^(2^iterations).
struct KnownAnswer {
  uint32_t exponent;
  uint64_t iterations;
  uint64_t res64;
  bool needs_a_gpu;
};

// A prime's test ends in 9. The second comes from Python's integers, and the others from PRPLL.
constexpr auto known_answers = std::to_array<KnownAnswer>({
    {11'213, 11'213, 9, false},
    {800'011, 100, 0x5c7e'64e7'942a'020e, false},
    {5'100'071, 2000, 0x8e96'e2e4'eb89'4ff4, true},
    {84'000'013, 2000, 0x1a61'9591'9dab'a20c, true},
    {148'000'003, 2000, 0xa12d'a26e'df39'8759, true},
});

// Throws DeviceError.
void examine(Engine& engine, const KnownAnswer& known) {
  Pacer pacer;
  full_self_test(engine, pacer);
  Chain chain(engine, ChainState::start(3, 0, block_size(known.exponent, known.iterations)));
  chain.advance_to(known.iterations, pacer);
  const ChainState state = chain.state();
  if (low64(state.x) != known.res64) {
    throw DeviceError(fmt::format("res64 is {:016x} instead of {:016x}", low64(state.x), known.res64));
  }
  if (!Chain::check(engine, state, pacer)) throw DeviceError("the Gerbicz check failed");
  if (engine.take_accuracy().failed) throw DeviceError("the round-off check failed");
}

}  // namespace

Exit selftest(const CommonOptions& common) {
  const config::Settings settings = read_settings(common);
  Json results = Json::array();
  bool all_passed = true;
  for (const auto& device : choose_devices(settings.use_devices, WithoutGpu::use_cpu)) {
    const DeviceInfo& info = device->info();
    if (!common.json) print_line(log::harmless(describe(info)));
    for (const KnownAnswer& known : known_answers) {
      if (known.needs_a_gpu && info.kind != DeviceInfo::Kind::gpu) continue;
      std::string plan;
      std::string trouble;
      try {
        const auto engine = device->open({.exponent = known.exponent, .arithmetic = arithmetic_for(settings, info)});
        plan = engine->method().plan;
        examine(*engine, known);
      } catch (const DeviceError& error) {
        trouble = error.what();
        all_passed = false;
      }
      results.push_back({{"device", info.name},
                         {"device_id", info.id()},
                         {"exponent", known.exponent},
                         {"plan", plan},
                         {"passed", trouble.empty()},
                         {"reason", trouble.empty() ? Json() : Json(trouble)}});
      const std::string verdict = trouble.empty() ? "passed" : "FAILED: " + log::harmless(trouble);
      if (!common.json) print_line(fmt::format("  M{:<10} {}  {}", known.exponent, verdict, plan));
    }
  }
  if (common.json) print_json({{"passed", all_passed}, {"checks", results}});
  return all_passed ? Exit::done : Exit::failed;
}

}  // namespace gimpsd::cli
