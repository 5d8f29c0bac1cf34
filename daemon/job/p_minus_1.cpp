#include "daemon/job/p_minus_1.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "daemon/common/sealed_file.h"
#include "daemon/job/disk_journal.h"
#include "engine/work/common/host_task.h"
#include "engine/work/p_minus_1/bounds.h"
#include "engine/work/p_minus_1/p_minus_1.h"

namespace gimpsd::job {
namespace {

namespace fs = std::filesystem;

constexpr Format bounds_format{"bounds", 1};
constexpr Format result_format{"result", 1};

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

std::optional<SmoothBounds> stored_bounds(const JobContext& context) {
  SmoothBounds bounds;
  std::istringstream numbers(read_sealed(context.paths.folder / "bounds", bounds_format).value_or(""));
  if (!(numbers >> bounds.b1 >> bounds.b2) || bounds.b1 < 2) return std::nullopt;
  const auto given = p_minus_1_terms(context.assignment).bounds;
  if (given.b1 > 2 && given.b1 != bounds.b1) return std::nullopt;
  if (given.b2 > 0 && given.b2 != bounds.b2) return std::nullopt;
  return bounds;
}

// Another device would choose other bounds, and the checkpoints mean nothing without the ones they were made for.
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
  context.meter.begin(stage::p_minus_1_first,
                      {spec.end, squarings_to_check(spec.end, spec.start.block), products_later});
  DiskJournal journal({context.paths.folder, context.exponent}, context.meter, context.notify);
  Checkpoint last =
      run_and_save(context, journal, [&] { return run_checked(context.supervisor, context.pacer, journal, spec); });
  // The check shows that 3 was raised to this exponent, but not that the exponent is right.
  if (spec.triplings != plan().triplings) throw HostFault();
  return last;
}

primenet::Result search(JobContext& context) {
  const auto buffers_now = [&] {
    return stage_2_buffers(context.supervisor.method(), context.device.info(), context.options.memory_gib,
                           context.spare_host_bytes);
  };
  const size_t buffers = buffers_now();
  const SmoothBounds bounds = settle_bounds(context, buffers);
  const Checkpoint stage_1 = run_stage_1(context, bounds.b1, static_cast<uint64_t>(stage_2_products(bounds, buffers)));

  const Stage2Spec spec{stage_1.chain.x, bounds, from_decimal(known_factors(context.assignment)), buffers_now(),
                        context.options.checkpoint_seconds};
  stage_1.require_intact();  // so the course's fingerprint is of the X that was checked
  if (bounds.b2 > bounds.b1)
    context.meter.begin(stage::p_minus_1_second, {static_cast<uint64_t>(stage_2_products(bounds, spec.buffers))});
  DiskJournalOf<Stage2Checkpoint> journal({context.paths.stage_2, context.exponent}, context.meter, context.notify);
  const Finding found =
      run_and_save(context, journal, [&] { return find_factors(context.supervisor, context.pacer, journal, spec); });
  return context.result(primenet::Pminus1Result{bounds.b1, found.b2, in_decimal(found.factors)},
                        stage_1.errors + found.errors, stage_1.length);
}

// The result of an earlier run, if it agrees with the bounds and its factors are factors.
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
} catch (const std::invalid_argument&) {  // A factor is no number.
  return std::nullopt;
}

}  // namespace

primenet::Result factor_by_p_minus_1(JobContext& context) {
  const fs::path file = context.paths.folder / "result";
  if (std::optional<primenet::Result> earlier = stored_result(context, file)) return *std::move(earlier);
  primenet::Result result = search(context);
  write_sealed(file, result_format, {to_line(result)});
  return result;
}

}  // namespace gimpsd::job
