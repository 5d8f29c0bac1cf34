#include "engine/work/p_minus_1/p_minus_1.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "engine/math/numbers.h"
#include "engine/work/common/host_task.h"
#include "engine/work/common/retried_run.h"
#include "engine/work/common/self_test.h"

namespace gimpsd {
namespace {

// E is 2p times the product of each prime's largest power up to B1. It is built as a product tree, because GMP is much
// faster on operands of similar size.
mpz_class stage_1_exponent(uint32_t p, uint64_t b1) {
  std::vector<mpz_class> parts{mpz_class(p) * 2};
  const auto merge_last_two = [&] {
    parts[parts.size() - 2] *= parts.back();
    parts.pop_back();
  };
  primesieve::iterator primes(0, b1);
  for (uint64_t q = primes.next_prime(), count = 2; q <= b1; q = primes.next_prime(), ++count) {
    uint64_t power = q;
    while (power <= b1 / q) power *= q;
    parts.emplace_back(power);
    for (uint64_t n = count; n % 2 == 0; n /= 2) merge_last_two();
  }
  while (parts.size() > 1) merge_last_two();
  return parts.front();
}

// The factors in the GCD of n and the cofactor of M. If the GCD is the whole cofactor, it must split into smaller
// parts: a prime cofactor gives no factors, and one that cannot be split throws std::invalid_argument.
std::vector<mpz_class> new_factors_in(const mpz_class& n, uint32_t p, const std::vector<mpz_class>& known,
                                      SmoothBounds bounds) {
  mpz_class cofactor = mersenne(p);
  for (const mpz_class& factor : known) cofactor /= factor;
  const mpz_class g = gcd(n, cofactor);
  if (g == 1 || (g == cofactor && is_known_prime(g))) return {};
  std::vector<mpz_class> factors = split_factor(g, p, bounds);
  if (factors.front() == cofactor)
    throw std::invalid_argument("these bounds find every factor at once; try smaller ones");
  if (!std::ranges::all_of(factors, [p](const mpz_class& f) { return divides_mersenne(f, p); })) throw HostFault();
  return factors;
}

// Runs stage 2 on the device, while the GCDs of both stages run on the host.
class FactorSearch final : public RetriedRun {
 public:
  FactorSearch(EngineSupervisor& supervisor, Pacer& pacer, JournalOf<Stage2Checkpoint>& journal, const Stage2Spec& spec)
      : supervisor_(supervisor),
        pacer_(pacer),
        journal_(journal),
        spec_(spec),
        bounds_(spec.bounds),
        buffers_(spec.buffers),
        products_(stage_2_products(bounds_, buffers_)) {}

  Finding run() {
    const bool has_stage_2 = bounds_.b2 > bounds_.b1;
    begin_gcd(spec_.x - 1, 0, !has_stage_2);
    require_intact();
    if (has_stage_2) run_stage_2();
    supervisor_.park();
    while (!gcds_.empty() && found_.factors.empty()) conclude_gcd();
    found_.errors = good_.errors;
    return found_;
  }

 private:
  void run_stage_2() {
    good_ = load_checkpoint();
    supervisor_.recall_too_short(good_.too_short);
    report(good_.covered);
    if (good_.covered > bounds_.b1)
      supervisor_.notify(NoticeLevel::news, fmt::format("resuming stage 2 at {}", good_.covered));
    attempt_until_done(supervisor_, pacer_);
    if (found_.factors.empty()) begin_gcd(good_.product, good_.covered, true);
    require_intact();
  }

  Stage2Checkpoint load_checkpoint() {
    while (std::optional<Stage2Checkpoint> loaded = journal_.load(true, bounds_.b2)) {
      if (loaded->of_stage_1 == spec_.fingerprint || loaded->of_stage_1 == 0) return std::move(*loaded);
      supervisor_.notify(
          NoticeLevel::alert,
          fmt::format("the checkpoint at {} is damaged: it belongs to another stage 1", loaded->covered));
      journal_.discard(loaded->covered);
    }
    return {.covered = bounds_.b1};
  }

  // Call this after these numbers have been copied to the device or for a GCD, so that it covers the copies too.
  void require_intact() const {
    require_fingerprint(spec_.fingerprint, spec_.x);
    require_fingerprint(good_.fingerprint, good_.product, good_.covered);
  }

  void report(uint64_t covered) {
    const double share = static_cast<double>(covered - bounds_.b1) / static_cast<double>(bounds_.b2 - bounds_.b1);
    journal_.reached(static_cast<uint64_t>(share * products_), good_.errors);
  }

  bool is_done() const override { return good_.covered >= bounds_.b2 || !found_.factors.empty(); }

  void attempt() override {
    supervisor_.with_engine([this](Engine& engine) { advance(engine); });
  }

  // Runs from the good state to the end, unless a check fails, a factor is found or a stop is requested.
  void advance(Engine& engine) {
    stage_2_self_test(engine, pacer_);
    // After a change to a longer transform each buffer is larger, so fewer of them fit.
    const uint64_t bytes = engine.method().multiplier_bytes;
    if (buffer_bytes_ > 0 && bytes > buffer_bytes_) buffers_ = buffers_ * buffer_bytes_ / bytes;
    buffer_bytes_ = bytes;
    const Pairing pairing = best_pairing({good_.covered, bounds_.b2}, buffers_);
    supervisor_.notify(NoticeLevel::news,
                       fmt::format("stage 2 in steps of {}, with {} buffers", pairing.step, pairing.offsets.size()));
    // If allocating the buffers throws, the next attempt asks for half as many.
    const size_t allowed = std::exchange(buffers_, pairing.offsets.size() / 2);
    Stage2 stage(engine, spec_.x, pairing, good_, bounds_.b2, pacer_);
    buffers_ = allowed;
    require_intact();
    try {
      while (!is_done()) {
        multiplied_ += stage.advance(pacer_);
        if (supervisor_.fault().is_due_by(multiplied_)) stage.inject_fault(supervisor_.fault());
        do_what_is_due(engine, stage);
      }
    } catch (const Stopped&) {
      // Progress that cannot be checked in time is dropped, because a later run would have no way to check it.
      Pacer time_limited = pacer_with_time_limit(seconds_to_check_when_stopping);
      if (stage.covered() > good_.covered) checkpoint(engine, stage, time_limited);
      throw;
    }
  }

  void do_what_is_due(Engine& engine, const Stage2& stage) {
    report(stage.covered());
    if (!gcds_.empty() && is_ready(gcds_.front())) conclude_gcd();
    if (stage.covered() == good_.covered) return;
    const bool at_end = stage.covered() == bounds_.b2;
    if (at_end || since_saving_.seconds() >= spec_.checkpoint_seconds) {
      checkpoint(engine, stage, pacer_);
      if (!at_end && gcds_.empty() && since_gcd_.seconds() >= spec_.gcd_seconds)
        begin_gcd(good_.product, good_.covered, false);
    }
  }

  // Checks the product and saves it. A product of zero would hide every factor, so it counts as a failure, except on
  // the GMP engine (length 0), where M may be so small that zero is right.
  void checkpoint(Engine& engine, const Stage2& stage, Pacer& pacer) {
    mpz_class product = stage.product();
    const uint64_t fingerprint = fingerprint_of(product, stage.covered());
    const bool holds = stage.check(product, pacer);
    const bool inaccurate = engine.take_accuracy().failed;
    if (!holds || inaccurate || (product == 0 && engine.method().length > 0))
      throw FailedCheck(stage.covered(), inaccurate);
    good_ = {stage.covered(),         std::move(product), good_.errors,
             supervisor_.too_short(), fingerprint,        spec_.fingerprint};
    journal_.save(good_);
    since_saving_ = {};
    supervisor_.note_progress();
    if (!failures_.empty() && good_.covered >= failures_.back().position) failures_.clear();
  }

  void save() override {}  // The good state is saved whenever it changes.

  // A difference is multiplied without a carry step, so stage 2 may need a longer transform than stage 1 did.
  Rollback roll_back(const FailedCheck& failure) override {
    const bool too_short = failure.inaccurate && !failures_.empty() && failures_.back().inaccurate;
    failures_.push_back(failure);
    ++good_.errors;
    journal_.save(good_);
    return {.check = "check",
            .place = fmt::format("{} in stage 2", failure.position),
            .back_to = good_.covered,
            .in_a_row = failures_.size(),
            .suspects_short_transform = too_short};
  }

  // Starts a GCD on the host. An error in a GCD would make it miss a factor. A later GCD makes up for that, so only the
  // last one is computed twice.
  void begin_gcd(mpz_class number, uint64_t b2, bool is_last) {
    since_gcd_ = {};
    const uint64_t fingerprint = fingerprint_of(number);
    gcds_.push_back(
        on_host([=, n = std::move(number), p = supervisor_.exponent(), known = spec_.known_factors, b1 = bounds_.b1] {
          std::vector<mpz_class> factors = new_factors_in(n, p, known, {b1, b2});
          if (factors.empty() && is_last) factors = new_factors_in(n, p, known, {b1, b2});
          require_fingerprint(fingerprint, n);
          return Finding{factors, b2};
        }));
  }

  // GCDs are collected in the order in which they began, so that a factor of stage 1 is always credited to stage 1.
  void conclude_gcd() {
    found_ = await(std::move(gcds_.front()), pacer_);
    gcds_.pop_front();
  }

  EngineSupervisor& supervisor_;
  Pacer& pacer_;
  JournalOf<Stage2Checkpoint>& journal_;
  const Stage2Spec& spec_;
  SmoothBounds bounds_;
  size_t buffers_;
  uint64_t buffer_bytes_ = 0;
  double products_;
  uint64_t multiplied_ = 0;  // by this run

  Stage2Checkpoint good_;
  Stopwatch since_saving_;
  std::vector<FailedCheck> failures_;  // since the stage last got past the place of a failure
  std::deque<std::future<Finding>> gcds_;
  Stopwatch since_gcd_;
  Finding found_;
};

}  // namespace

// Stage 1 is often short, so the block length follows from its n squarings and not from p. With L near sqrt(n), the
// Gerbicz products and checks add about 3 / sqrt(n) to the time.
RunSpec stage_1_spec(uint32_t p, uint64_t b1) {
  Triplings triplings = triplings_for(stage_1_exponent(p, b1));
  const uint64_t squarings = triplings.size();
  const uint32_t block = block_size(static_cast<uint32_t>(std::min<uint64_t>(16 * squarings, UINT32_MAX)), squarings);
  return {.start = GerbiczState::start(3, 0, block), .end = squarings, .triplings = std::move(triplings)};
}

Finding find_factors(EngineSupervisor& supervisor, Pacer& pacer, JournalOf<Stage2Checkpoint>& journal,
                     const Stage2Spec& spec) {
  return FactorSearch(supervisor, pacer, journal, spec).run();
}

}  // namespace gimpsd
