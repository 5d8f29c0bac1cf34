#include "daemon/job/p_minus_1.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "daemon/job/disk_journal.h"
#include "daemon/sealed_file.h"
#include "engine/work/bounds.h"
#include "engine/work/host_task.h"
#include "engine/work/p_minus_1.h"

namespace gimpsd::job {
namespace {

namespace fs = std::filesystem;

constexpr Format bounds_format{"bounds", 1};
constexpr Format result_format{"result", 1};

SmoothBounds choose_bounds(Workplace& place, size_t buffers) {
  const primenet::Pminus1Terms terms = p_minus_1_terms(place.assignment);
  const bool is_free = terms.bounds.b1 == 0 || terms.bounds.b2 == 0;
  const auto measure = [&](Engine& engine) { return measure_costs(engine, place.pacer); };
  const ProductCosts costs = is_free ? place.rig.with_engine(measure) : ProductCosts{};
  const SmoothBounds bounds = best_bounds(
      {.exponent = place.exponent,
       .bits = terms.bits,
       .tests_saved = terms.tests_saved,
       .given = {terms.bounds.b1, terms.bounds.b2},
       .stage_1_cost = costs.stage_1,
       .stage_2_cost = [&](SmoothBounds tried) { return costs.stage_2 * stage_2_products(tried, buffers); }});
  const double chance = 100 * chance_of_a_factor(place.exponent, terms.bits, bounds);
  place.notify(Concern::news, fmt::format("P-1 with B1 {} and B2 {}{}", bounds.b1, bounds.b2,
                                          terms.bits > 0 ? fmt::format(", a chance of {:.2f}%", chance) : ""));
  return bounds;
}

std::optional<SmoothBounds> stored_bounds(const Workplace& place) {
  SmoothBounds bounds;
  std::istringstream numbers(read_sealed(place.paths.folder / "bounds", bounds_format).value_or(""));
  if (!(numbers >> bounds.b1 >> bounds.b2) || bounds.b1 < 2) return std::nullopt;
  const auto given = p_minus_1_terms(place.assignment).bounds;
  if (given.b1 > 2 && given.b1 != bounds.b1) return std::nullopt;
  if (given.b2 > 0 && given.b2 != bounds.b2) return std::nullopt;
  return bounds;
}

// Another device would choose other bounds, and the checkpoints mean nothing without the ones they were made for.
SmoothBounds settle_bounds(Workplace& place, size_t buffers) {
  if (const std::optional<SmoothBounds> stored = stored_bounds(place)) return *stored;
  if (!fs::is_empty(place.paths.folder)) {
    place.notify(Concern::alert, "the bounds of P-1 are lost; restarting from the beginning");
    for (const fs::path& stale : fs::directory_iterator(place.paths.folder)) fs::remove_all(stale);
  }
  const SmoothBounds bounds = choose_bounds(place, buffers);
  write_sealed(place.paths.folder / "bounds", bounds_format, {fmt::format("{} {}\n", bounds.b1, bounds.b2)});
  return bounds;
}

Checkpoint run_stage_1(Workplace& place, uint64_t b1, uint64_t products_later) {
  const auto plan = [&] {
    return await(on_host([p = place.exponent, b1] { return stage_1_course(p, b1); }), place.pacer);
  };
  Course course = plan();
  course.checkpoint_seconds = place.options.checkpoint_seconds;
  place.meter.begin(stage::p_minus_1_first,
                    {course.end, squarings_to_check(course.end, course.start.block), products_later});
  DiskJournal journal({place.paths.folder, place.exponent}, place.meter, place.notify);
  Checkpoint last = run_and_save(place, journal, [&] { return run_checked(place.rig, place.pacer, journal, course); });
  // The check shows that 3 was raised to this exponent, but not that the exponent is right.
  if (course.triplings != plan().triplings) throw HostFault();
  return last;
}

primenet::Result search(Workplace& place) {
  const auto buffers_now = [&] {
    return stage_2_buffers(place.rig.method(), place.device.info(), place.options.memory_gib, place.spare_host_bytes);
  };
  const size_t buffers = buffers_now();
  const SmoothBounds bounds = settle_bounds(place, buffers);
  const Checkpoint stage_1 = run_stage_1(place, bounds.b1, static_cast<uint64_t>(stage_2_products(bounds, buffers)));

  const Stage2Course course{stage_1.chain.x, bounds, from_decimal(known_factors(place.assignment)), buffers_now(),
                            place.options.checkpoint_seconds};
  stage_1.require_intact();  // so the course's fingerprint is of the X that was checked
  if (bounds.b2 > bounds.b1)
    place.meter.begin(stage::p_minus_1_second, {static_cast<uint64_t>(stage_2_products(bounds, course.buffers))});
  DiskJournalOf<Stage2Checkpoint> journal({place.paths.stage_2, place.exponent}, place.meter, place.notify);
  const Finding found =
      run_and_save(place, journal, [&] { return find_factors(place.rig, place.pacer, journal, course); });
  return place.result(primenet::Pminus1Result{bounds.b1, found.b2, in_decimal(found.factors)},
                      stage_1.errors + found.errors, stage_1.length);
}

// The result of an earlier run, if it agrees with the bounds and its factors are factors.
std::optional<primenet::Result> stored_result(Workplace& place, const fs::path& file) try {
  const primenet::Result earlier = primenet::parse_result(read_sealed(file, result_format).value_or(""));
  const auto* found = std::get_if<primenet::Pminus1Result>(&earlier.outcome);
  const std::optional<SmoothBounds> bounds = stored_bounds(place);
  if (found == nullptr || !bounds || found->b1 != bounds->b1) return std::nullopt;
  const uint64_t b2 = bounds->b2 > bounds->b1 ? bounds->b2 : 0;
  if (found->b2 != b2 && (found->factors.empty() || found->b2 > b2)) return std::nullopt;
  const auto is_factor = [&](const mpz_class& f) { return divides_mersenne(f, place.exponent); };
  if (!std::ranges::all_of(from_decimal(found->factors), is_factor)) return std::nullopt;
  primenet::Result result = place.result(*found, earlier.gerbicz_errors);
  result.fft_length = earlier.fft_length;
  result.fft_type = earlier.fft_type;
  return result;
} catch (const primenet::BadResult&) {
  return std::nullopt;
} catch (const std::invalid_argument&) {  // A factor is no number.
  return std::nullopt;
}

}  // namespace

primenet::Result factor_by_p_minus_1(Workplace& place) {
  const fs::path file = place.paths.folder / "result";
  if (std::optional<primenet::Result> earlier = stored_result(place, file)) return *std::move(earlier);
  primenet::Result result = search(place);
  write_sealed(file, result_format, {to_line(result)});
  return result;
}

}  // namespace gimpsd::job
