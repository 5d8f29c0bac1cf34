#include "daemon/job/trial_factoring.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "daemon/common/sealed_file.h"
#include "daemon/job/factoring_checkpoint.h"
#include "engine/math/factors.h"
#include "engine/stopwatch.h"
#include "engine/work/trial_factoring/search.h"

namespace gimpsd::job {
namespace {

using factoring::Position;
using factoring::Range;

double fraction_at(const Range& range, const Position& position) {
  const double all = candidates_left(range);
  return all > 0 ? 1 - candidates_left(range, position) / all : 1;
}

Position saved_position(const JobContext& context, const Range& range) {
  if (auto position = load_factoring_checkpoint(context.paths.folder, range)) return *position;
  if (has_factoring_checkpoint(context.paths.folder)) {
    context.notify(NoticeLevel::alert, "the checkpoint and its copy are damaged; restarting from the beginning");
  }
  return {};
}

class Factoring {
 public:
  Factoring(JobContext& context, const Range& range)
      : context_(context),
        range_(range),
        saved_(saved_position(context, range)),
        search_(context.device, context.options.arithmetic, range, saved_, context.notify) {}

  // The hits of the whole range.
  std::vector<mpz_class> run() {
    try {
      while (!search_.is_done() && !context_.stop.stop_requested()) stride();
    } catch (const DeviceError&) {
      save();
      throw;
    }
    context_.keep_trying([this] { return save(); });
    if (!search_.is_done()) throw Stopped();
    return saved_.factors;
  }

 private:
  void stride() {
    const Stopwatch stopwatch;
    report();  // which may take a while, to ease the device off
    if (context_.stop.stop_requested()) return;
    const auto searched = static_cast<double>(search_.advance(context_.supervisor.fault()));
    // The first stride's time goes into starting the device.
    if (strides_++ > 0) {
      constexpr double memory = 0.9;
      recent_candidates_ = memory * recent_candidates_ + searched;
      recent_seconds_ = memory * recent_seconds_ + stopwatch.seconds();
    }
    const bool found_more = search_.position().factors != saved_.factors;
    if (found_more || since_saving_.seconds() >= context_.options.checkpoint_seconds) save();
  }

  // An "iteration" is a million candidates.
  void report() const {
    const Position& position = search_.position();
    const double seconds_each = recent_candidates_ > 0 ? recent_seconds_ / recent_candidates_ : 0;
    const double left = candidates_left(range_, position);
    context_.report({.stage = fmt::format("TF{}", range_.to_bits),
                     .fraction = fraction_at(range_, position),
                     .iteration = static_cast<uint64_t>((candidates_left(range_) - left) / 1e6),
                     .us_per_iteration = seconds_each * 1e12,
                     .eta_seconds = seconds_each * left,
                     .errors = position.errors});
  }

  // The search goes on while the disk is full, and tries again after each stride.
  bool save() {
    if (search_.position() == saved_) return true;
    try {
      save_factoring_checkpoint(context_.paths.folder, range_, search_.position());
    } catch (const std::filesystem::filesystem_error& error) {
      if (!std::exchange(cannot_save_, true)) {
        context_.notify(NoticeLevel::alert, fmt::format("cannot save a checkpoint: {}", error.what()));
      }
      return false;
    }
    saved_ = search_.position();
    since_saving_ = {};
    cannot_save_ = false;
    return true;
  }

  JobContext& context_;
  Range range_;
  Position saved_;
  factoring::Search search_;
  Stopwatch since_saving_;
  bool cannot_save_ = false;
  uint64_t strides_ = 0;
  double recent_candidates_ = 0;
  double recent_seconds_ = 0;
};

// What is new in the factors that were found. One that could not be split may be a known factor times a new one.
std::vector<mpz_class> without_known(const std::vector<mpz_class>& found, const std::vector<mpz_class>& known) {
  std::set<mpz_class> fresh;
  for (mpz_class factor : found) {
    for (const mpz_class& old : known) factor /= gcd(factor, old);
    if (factor > 1) fresh.insert(factor);
  }
  return {fresh.begin(), fresh.end()};
}

}  // namespace

primenet::TrialFactoringResult trial_factor(JobContext& context, primenet::BitRange bits) {
  const std::vector<mpz_class> hits = Factoring(context, {context.exponent, bits.from, bits.to}).run();
  const std::vector<mpz_class> known = from_decimal(known_factors(context.assignment));
  return {.from_bits = bits.from,
          .to_bits = bits.to,
          .factors = in_decimal(without_known(factoring::factors_to_report(hits, context.exponent), known))};
}

double trial_factoring_fraction(const std::filesystem::path& folder, uint32_t exponent, primenet::BitRange bits) {
  const Range range{exponent, bits.from, bits.to};
  try {
    const std::optional<Position> position = load_factoring_checkpoint(folder, range);
    return position ? fraction_at(range, *position) : 0;
  } catch (const UnknownVersion&) {
    return 0;
  }
}

}  // namespace gimpsd::job
