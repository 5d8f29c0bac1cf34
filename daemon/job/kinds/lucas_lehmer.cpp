// The job of a Lucas-Lehmer test. It runs the p - 2 iterations with a random shift, and its folder holds only their
// checkpoints.
#include "engine/work/lucas_lehmer/lucas_lehmer.h"

#include <fmt/core.h>

#include <random>

#include "daemon/job/disk_journal.h"
#include "daemon/job/host_memory.h"
#include "daemon/job/kind.h"
#include "engine/math/numbers.h"

namespace gimpsd::job {
namespace {

using primenet::Assignment;

Outcome run_test(JobContext& context) {
  const uint32_t p = context.exponent;
  std::random_device random;
  const LucasSpec spec{std::uniform_int_distribution<uint32_t>(1, p - 1)(random), context.last_iteration(p - 2),
                       context.options.checkpoint_seconds, context.options.lucas_check};
  context.meter.begin(Stage::lucas_lehmer,
                      {.squarings = spec.end, .per_iteration = squarings_per_iteration(spec.check)});
  DiskJournalOf<LucasCheckpoint> journal({context.paths.folder, p}, context.meter, context.notify);
  const LucasCheckpoint last = run_and_save(
      context, journal, [&] { return run_lucas_lehmer(context.supervisor, context.pacer, journal, spec); });
  const std::string res64 = low_hex(last.s, 64);
  if (context.options.stop_at) return Reached{spec.end, res64};
  const primenet::LucasLehmerResult found{last.s == 0, res64, last.shift, last.jacobi_errors, last.roundoff_errors};
  last.require_intact();
  return Finished{context.result(found, 0, last.length)};
}

class LucasLehmerJob final : public JobKind {
 public:
  Outcome run(JobContext& context) const override { return run_test(context); }
  Stage first_stage() const override { return Stage::lucas_lehmer; }

  std::string folder_name(const Assignment& step) const override { return fmt::format("ll-{}", step.exponent); }

  double saved_fraction(const Assignment& step, const std::filesystem::path& folder) const override {
    return checkpointed_fraction(folder, effort(step).squarings);
  }

  std::optional<SaveFormat> save_format() const override { return SaveFormat::lucas_lehmer; }

  // This assumes the default check, which computes every iteration twice.
  Effort effort(const Assignment& step) const override {
    return {.squarings = 1.0 * step.exponent * squarings_per_iteration(LucasCheck::twice)};
  }

  uint64_t host_bytes(const Assignment& step, DeviceInfo::Kind device, unsigned /*proof_power*/) const override {
    return host_bytes_for_squarings(step.exponent, device);
  }

  bool uses_fft() const override { return true; }
  bool has_stage_2() const override { return false; }
  bool makes_proof() const override { return false; }
  bool can_stop_at_iteration() const override { return true; }
};

}  // namespace

const JobKind& lucas_lehmer_job() {
  static const LucasLehmerJob kind;
  return kind;
}

}  // namespace gimpsd::job
