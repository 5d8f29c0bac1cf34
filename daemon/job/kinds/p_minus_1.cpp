// The job of P-1 factoring. Its folder holds the file `bounds`, the checkpoints of stage 1, those of stage 2 in
// stage-2/, and in the end the file `result`.
#include "engine/work/p_minus_1/p_minus_1.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "daemon/common/sealed_file.h"
#include "daemon/job/checked_stage.h"
#include "daemon/job/disk_journal.h"
#include "daemon/job/host_memory.h"
#include "daemon/job/kind.h"
#include "daemon/job/name.h"
#include "engine/device_memory.h"
#include "engine/work/common/host_task.h"
#include "engine/work/p_minus_1/bounds.h"

namespace gimpsd::job {
namespace {

namespace fs = std::filesystem;
using primenet::Assignment;

constexpr Format bounds_format{"bounds", 1};
constexpr Format result_format{"result", 1};

// Chooses the bounds that the line leaves open, from the measured costs of the two stages on this device.
SmoothBounds choose_bounds(JobContext& context, size_t buffers) {
  const primenet::Pminus1Terms terms = p_minus_1_terms(context.assignment);
  const bool is_free = terms.bounds.b1 == 0 || terms.bounds.b2 == 0;
  const auto measure = [&](Engine& engine) { return measure_costs(engine, context.pacer); };
  const ProductCosts costs = is_free ? context.supervisor.with_engine(measure) : ProductCosts{};
  const SmoothBounds bounds = best_bounds(
      {.exponent = context.exponent,
       .bits = terms.bits,
       .tests_saved = terms.tests_saved,
       .given = {terms.bounds.b1, terms.bounds.b2},
       .stage_1_cost = costs.stage_1,
       .stage_2_cost = [&](SmoothBounds tried) { return costs.stage_2 * stage_2_products(tried, buffers); }});
  const double chance = 100 * chance_of_a_factor(context.exponent, terms.bits, bounds);
  context.notify(NoticeLevel::news, fmt::format("P-1 with B1 {} and B2 {}{}", bounds.b1, bounds.b2,
                                                terms.bits > 0 ? fmt::format(", a chance of {:.2f}%", chance) : ""));
  return bounds;
}

// Returns the bounds of an earlier run, unless they are damaged or disagree with the line.
std::optional<SmoothBounds> stored_bounds(const JobContext& context) {
  SmoothBounds bounds;
  std::istringstream numbers(read_sealed(context.paths.folder / "bounds", bounds_format).value_or(""));
  if (!(numbers >> bounds.b1 >> bounds.b2) || bounds.b1 < 2) return std::nullopt;
  const auto given = p_minus_1_terms(context.assignment).bounds;
  if (given.b1 > 2 && given.b1 != bounds.b1) return std::nullopt;
  if (given.b2 > 0 && given.b2 != bounds.b2) return std::nullopt;
  return bounds;
}

// The bounds are chosen once and stored, since checkpoints are valid only for the bounds that they were made with, and
// another device would choose others.
SmoothBounds settle_bounds(JobContext& context, size_t buffers) {
  if (const std::optional<SmoothBounds> stored = stored_bounds(context)) return *stored;
  if (!fs::is_empty(context.paths.folder)) {
    context.notify(NoticeLevel::alert, "the bounds of P-1 are lost; restarting from the beginning");
    for (const fs::path& stale : fs::directory_iterator(context.paths.folder)) fs::remove_all(stale);
  }
  const SmoothBounds bounds = choose_bounds(context, buffers);
  write_sealed(context.paths.folder / "bounds", bounds_format, {fmt::format("{} {}\n", bounds.b1, bounds.b2)});
  return bounds;
}

Checkpoint run_stage_1(JobContext& context, uint64_t b1, uint64_t products_later) {
  const auto plan = [&] {
    return await(on_host([p = context.exponent, b1] { return stage_1_spec(p, b1); }), context.pacer);
  };
  RunSpec spec = plan();
  spec.checkpoint_seconds = context.options.checkpoint_seconds;
  Checkpoint last = run_checked_stage(context, Stage::stage_1, spec, products_later);
  // The Gerbicz check shows that 3 was raised to the given exponent, but not that the exponent is right. So the
  // exponent is computed a second time.
  if (spec.triplings != plan().triplings) throw HostFault();
  return last;
}

primenet::Result search(JobContext& context) {
  const MemoryBudget budget{context.options.memory_gib, context.options.shares_memory, context.spare_host_bytes};
  // Stage 1 may move to a longer FFT, of which fewer buffers fit, so this is computed again before stage 2.
  const auto buffers_now = [&] { return stage_2_buffers(context.supervisor.method(), context.device.info(), budget); };
  const size_t buffers = buffers_now();
  const SmoothBounds bounds = settle_bounds(context, buffers);
  const Checkpoint stage_1 = run_stage_1(context, bounds.b1, static_cast<uint64_t>(stage_2_products(bounds, buffers)));

  const Stage2Spec spec{stage_1.chain.x, bounds, from_decimal(known_factors(context.assignment)), buffers_now(),
                        context.options.checkpoint_seconds};
  stage_1.require_intact();  // This shows that the spec's fingerprint is of the X that was checked.
  if (bounds.b2 > bounds.b1)
    context.meter.begin(Stage::stage_2, {static_cast<uint64_t>(stage_2_products(bounds, spec.buffers))});
  DiskJournalOf<Stage2Checkpoint> journal({context.paths.stage_2, context.exponent}, context.meter, context.notify);
  const Finding found =
      run_and_save(context, journal, [&] { return find_factors(context.supervisor, context.pacer, journal, spec); });
  return context.result(primenet::Pminus1Result{bounds.b1, found.b2, in_decimal(found.factors)},
                        stage_1.errors + found.errors, stage_1.length);
}

// Returns the result of an earlier run, if it agrees with the stored bounds and its factors divide M.
std::optional<primenet::Result> stored_result(JobContext& context, const fs::path& file) try {
  const primenet::Result earlier = primenet::parse_result(read_sealed(file, result_format).value_or(""));
  const auto* found = std::get_if<primenet::Pminus1Result>(&earlier.outcome);
  const std::optional<SmoothBounds> bounds = stored_bounds(context);
  if (found == nullptr || !bounds || found->b1 != bounds->b1) return std::nullopt;
  const uint64_t b2 = bounds->b2 > bounds->b1 ? bounds->b2 : 0;
  if (found->b2 != b2 && (found->factors.empty() || found->b2 > b2)) return std::nullopt;
  const auto is_factor = [&](const mpz_class& f) { return divides_mersenne(f, context.exponent); };
  if (!std::ranges::all_of(from_decimal(found->factors), is_factor)) return std::nullopt;
  primenet::Result result = context.result(*found, earlier.gerbicz_errors);
  result.fft_length = earlier.fft_length;
  result.fft_type = earlier.fft_type;
  return result;
} catch (const primenet::BadResult&) {
  return std::nullopt;
} catch (const std::invalid_argument&) {  // A stored factor is not a number.
  return std::nullopt;
}

// The result is stored because, unlike that of a test, it cannot be derived quickly from the last checkpoint.
Outcome run_search(JobContext& context) {
  const fs::path file = context.paths.folder / "result";
  if (std::optional<primenet::Result> earlier = stored_result(context, file)) return Finished{*std::move(earlier)};
  const primenet::Result result = search(context);
  write_sealed(file, result_format, {to_line(result)});
  return Finished{result};
}

class Pminus1Job final : public JobKind {
 public:
  Outcome run(JobContext& context) const override { return run_search(context); }
  Stage first_stage() const override { return Stage::stage_1; }

  std::string folder_name(const Assignment& step) const override {
    const auto [b1, b2] = p_minus_1_terms(step).bounds;
    return fmt::format("pm1-{}{}{}", step.exponent, b1 > 0 || b2 > 0 ? fmt::format("-{}-{}", b1, b2) : "",
                       cofactor_suffix(step));
  }

  double saved_fraction(const Assignment& step, const fs::path& folder) const override {
    return checkpointed_fraction(folder, effort(step).squarings);
  }

  std::optional<SaveFormat> save_format() const override { return std::nullopt; }

  // Bounds that are not given are taken at the values that usually come out best. Stage 1 takes 1.44 B1 squarings, and
  // stage 2 two products for each prime.
  Effort effort(const Assignment& step) const override {
    const primenet::Pminus1Terms terms = p_minus_1_terms(step);
    const double b1 =
        terms.bounds.b1 > 0 ? static_cast<double>(terms.bounds.b1) : terms.tests_saved * step.exponent / 300;
    const double b2 = terms.bounds.b2 > 0 ? static_cast<double>(terms.bounds.b2) : 30 * b1;
    return {.squarings = b1 * std::numbers::log2e + 2 * std::max(b2 - b1, 0.0) / std::log(b2 + 2)};
  }

  // GMP's GCD needs scratch space, and the exponent of stage 1 grows with B1.
  uint64_t host_bytes(const Assignment& step, DeviceInfo::Kind device, unsigned /*proof_power*/) const override {
    constexpr uint64_t residues_for_the_gcd = 12;
    return host_bytes_for_squarings(step.exponent, device, residues_for_the_gcd) + 2 * p_minus_1_terms(step).bounds.b1;
  }

  bool uses_fft() const override { return true; }
  bool has_stage_2() const override { return true; }
  bool makes_proof() const override { return false; }
  bool can_stop_at_iteration() const override { return false; }
};

}  // namespace

const JobKind& p_minus_1_job() {
  static const Pminus1Job kind;
  return kind;
}

}  // namespace gimpsd::job
