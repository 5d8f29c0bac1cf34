#include "engine/work/lucas_lehmer/lucas_lehmer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/math/numbers.h"
#include "engine/work/common/host_task.h"
#include "engine/work/common/retried_run.h"
#include "engine/work/common/self_test.h"

namespace gimpsd {
namespace {

constexpr uint64_t checks_in_a_test = 8;  // More would shorten a rollback, but find no more errors.
constexpr unsigned failures_to_doubt_the_checkpoint = 3;

// Counts the failures of one kind in a row. The count is reset once the test passes the place of the latest failure.
struct Streak {
  unsigned count = 0;
  uint64_t place = 0;

  void passed(uint64_t iteration) {
    if (iteration >= place) count = 0;
  }
};

class LucasRun final : public RetriedRun {
 public:
  LucasRun(EngineSupervisor& supervisor, Pacer& pacer, JournalOf<LucasCheckpoint>& journal, const LucasSpec& spec)
      : supervisor_(supervisor), pacer_(pacer), journal_(journal), spec_(spec), p_(supervisor.exponent()) {}

  LucasCheckpoint run() {
    resume();
    attempt_until_done(supervisor_, pacer_);
    return good_;
  }

 private:
  void resume() {
    latest_ = good_ = journal_.load(true, spec_.end).value_or(LucasCheckpoint{.shift = spec_.shift});
    // An unverified checkpoint with the value zero is ignored. Only the value before it can tell a prime from wiped
    // memory, and that value is not stored.
    if (auto later = journal_.load(false, spec_.end); later && later->iteration > good_.iteration && later->s != 0) {
      latest_ = std::move(*later);
      good_.shift = latest_.shift;
      // A round-off failure after the unverified checkpoint was saved is counted only in the verified checkpoint.
      latest_.roundoff_errors = std::max(latest_.roundoff_errors, good_.roundoff_errors);
      begin_check();
    }
    saved_to_ = latest_.iteration;
    supervisor_.recall_too_short(latest_.too_short);
    report(saved_to_);
    announce_start(supervisor_, 0, saved_to_);
  }

  void report(uint64_t iteration) { journal_.reached(iteration, latest_.jacobi_errors + latest_.roundoff_errors); }

  bool is_done() const override { return good_.iteration >= spec_.end; }

  bool runs_twice() const { return spec_.check == LucasCheck::twice; }

  void attempt() override {
    // A Jacobi check may be pending on a state that an earlier run saved with LucasCheck::jacobi.
    if (runs_twice()) conclude_check();
    if (latest_.iteration < spec_.end) supervisor_.with_engine([this](Engine& engine) { advance(engine); });
    supervisor_.park();
    conclude_check();
  }

  // Runs from the latest state to the end, unless a check fails or a stop is requested.
  void advance(Engine& engine) {
    lucas_lehmer_self_test(engine, pacer_);
    LucasSequence sequence(engine, latest_, spec_.check);
    // Both copies were made from this value, so comparing them could not reveal damage to it.
    latest_.require_intact();
    try {
      for (do_what_is_due(engine, sequence); sequence.iteration() < spec_.end; do_what_is_due(engine, sequence)) {
        sequence.advance_to(next_halt(sequence.iteration()), pacer_);
      }
    } catch (const Stopped&) {
      take_state(engine, sequence);
      throw;
    }
  }

  uint64_t check_interval() const { return p_ / checks_in_a_test + 1; }

  uint64_t next_halt(uint64_t k) const {
    uint64_t halt = std::min({spec_.end, k + pacer_.room(), (k / check_interval() + 1) * check_interval()});
    if (k < p_ - 3) halt = std::min<uint64_t>(halt, p_ - 3);
    return supervisor_.fault().halt(k, halt);
  }

  // Does whatever is due at the sequence's iteration: the round-off check, a comparison or Jacobi check, a checkpoint.
  void do_what_is_due(Engine& engine, LucasSequence& sequence) {
    const uint64_t k = sequence.iteration();
    report(k);
    check_roundoff(engine, k);
    const bool is_new = k > latest_.iteration;
    if (supervisor_.fault().at() == k) sequence.inject_fault(supervisor_.fault());
    // A true final zero must follow a square root of 2, that is +-2^((p+1)/2). A fault is very unlikely to produce
    // either value, so this tells a prime from wiped memory.
    if (k == p_ - 3) {
      const mpz_class root = mpz_class(1) << (p_ + 1) / 2;
      const mpz_class s = sequence.value();
      ends_in_zero_ = s == root || s == mersenne(p_) - root;
    }

    if (verdict_.valid() && is_ready(verdict_)) conclude_check();
    if (is_new && (k % check_interval() == 0 || k == spec_.end)) {
      conclude_check();
      take_state(engine, sequence);
      if (!runs_twice()) begin_check();
    }
    if (since_saving_.seconds() >= spec_.checkpoint_seconds) {
      take_state(engine, sequence);
      save();
    }
  }

  static void check_roundoff(Engine& engine, uint64_t k) {
    if (engine.take_accuracy().failed) throw FailedCheck(k, true);
  }

  // Reads the residue from the device, checks it and makes it the latest state. Memory that was wiped gives the
  // sequence 0, -2, 2, 2, ..., and those values need a test of their own: both copies would agree on them, and 0 and -2
  // would pass the Jacobi check.
  void take_state(Engine& engine, const LucasSequence& sequence) {
    const uint64_t k = sequence.iteration();
    if (k == latest_.iteration) return;
    check_roundoff(engine, k);
    mpz_class s = sequence.value();
    const uint64_t fingerprint = fingerprint_of(s, k);
    const bool is_wiped = (s == 0) != (k == p_ - 2 && ends_in_zero_) || s == 2 || s == mersenne(p_) - 2;
    if (is_wiped || !sequence.confirms(s)) throw FailedCheck(k, false);
    latest_.iteration = k;
    latest_.s = std::move(s);
    latest_.fingerprint = fingerprint;
    latest_.verified = false;
    latest_.length = engine.method().length;
    roundoff_failures_.passed(k);
    // Once a longer transform has passed the place of the failure, the length was at fault and not the device.
    if (roundoff_failures_.count == 0) latest_.too_short = supervisor_.too_short();
    if (k > std::exchange(farthest_, std::max(farthest_, k))) supervisor_.note_progress();
    if (runs_twice()) make_good(latest_);
  }

  void begin_check() {
    in_check_ = latest_;
    verdict_ = on_host([s = latest_.s, p = p_] { return passes_jacobi_check(s, p); });
  }

  // Waits for the pending Jacobi check, if there is one. Its state becomes the good one, or FailedCheck is thrown.
  void conclude_check() {
    if (!verdict_.valid()) return;
    if (!await(std::move(verdict_), pacer_)) throw FailedCheck(in_check_.iteration, false);
    make_good(std::move(in_check_));
  }

  void make_good(LucasCheckpoint state) {
    good_ = std::move(state);
    good_.verified = true;
    good_is_saved_ = false;
    jacobi_failures_.passed(good_.iteration);
  }

  void save() override {
    good_.jacobi_errors = latest_.jacobi_errors;
    good_.roundoff_errors = latest_.roundoff_errors;
    if (!std::exchange(good_is_saved_, true)) journal_.save(good_);
    if (latest_.iteration > std::max(good_.iteration, saved_to_)) journal_.save(latest_);
    saved_to_ = latest_.iteration;
    since_saving_ = {};
  }

  // A round-off error is noticed before the residue is accepted, so the run only goes back to the latest state. Any
  // other failure could have arisen at any time since the good state, so the run goes back to that.
  Rollback roll_back(const FailedCheck& failure) override {
    good_is_saved_ = false;
    Streak& streak = failure.inaccurate ? roundoff_failures_ : jacobi_failures_;
    streak = {streak.count + 1, failure.position};
    ++(failure.inaccurate ? latest_.roundoff_errors : latest_.jacobi_errors);
    if (!failure.inaccurate) return_to_good();
    return {.check = runs_twice() ? "comparison of the two runs" : "Jacobi check",
            .place = fmt::format("iteration {}", failure.position),
            .back_to = latest_.iteration,
            .in_a_row = streak.count,
            .suspects_short_transform = failure.inaccurate};
  }

  void return_to_good() {
    // The Jacobi symbol can change once more in the iteration after an error. So a wrong state can pass the check while
    // all later ones fail it, and after repeated failures the run goes back one checkpoint further.
    if (!runs_twice() && jacobi_failures_.count == failures_to_doubt_the_checkpoint && good_.iteration > 0) {
      journal_.discard(good_.iteration);
      good_ = journal_.load(true, good_.iteration - 1).value_or(LucasCheckpoint{.shift = good_.shift});
    }
    verdict_ = {};
    saved_to_ = latest_.iteration = good_.iteration;
    latest_.s = good_.s;
    latest_.fingerprint = good_.fingerprint;
    journal_.retract();
  }

  EngineSupervisor& supervisor_;
  Pacer& pacer_;
  JournalOf<LucasCheckpoint>& journal_;
  LucasSpec spec_;
  uint32_t p_;

  LucasCheckpoint good_;      // passed the comparison or the Jacobi check
  LucasCheckpoint in_check_;  // the state whose Jacobi check is pending
  LucasCheckpoint latest_;    // passed the round-off and wiped-memory checks; has the current error counts
  std::future<bool> verdict_;
  bool ends_in_zero_ = false;
  bool good_is_saved_ = true;
  uint64_t saved_to_ = 0;
  uint64_t farthest_ = 0;
  Stopwatch since_saving_;
  Streak roundoff_failures_;
  Streak jacobi_failures_;
};

}  // namespace

// s_1 - 2 = 12 has the Jacobi symbol -1. Since s_(k+1) - 2 = (s_k - 2)(s_k + 2) = (s_k - 2) s_(k-1)^2, each iteration
// multiplies s - 2 by a square, which leaves the symbol unchanged.
bool passes_jacobi_check(const mpz_class& s, uint32_t p) {
  return mpz_jacobi(mpz_class(s - 2).get_mpz_t(), mersenne(p).get_mpz_t()) == -1;
}

LucasSequence::LucasSequence(Engine& engine, const LucasCheckpoint& from, LucasCheck check)
    : engine_(engine), iteration_(from.iteration) {
  const uint32_t p = engine.exponent();
  for (uint32_t shift = from.shift; copies_.size() < squarings_per_iteration(check); shift = (shift + p / 3) % p) {
    copies_.push_back({shift, engine.make(from.s << shift_at(shift, iteration_))});
  }
  engine.check_roundoff_always(true);
}

// Each squaring doubles the shift, modulo p because 2^p = 1 (mod M).
uint32_t LucasSequence::shift_at(uint32_t first_shift, uint64_t iteration) const {
  const mpz_class p = engine_.exponent();
  mpz_class doublings;
  mpz_powm_ui(doublings.get_mpz_t(), mpz_class(2).get_mpz_t(), iteration, p.get_mpz_t());
  return static_cast<uint32_t>(low64(doublings * first_shift % p));
}

mpz_class LucasSequence::value_of(const Copy& copy) const {
  const uint32_t p = engine_.exponent();
  return reduced(engine_.value(copy.x) << (p - shift_at(copy.first_shift, iteration_)), p);
}

void LucasSequence::advance_to(uint64_t iteration, Pacer& pacer) {
  while (iteration_ < iteration) {
    const uint64_t count = std::clamp<uint64_t>(pacer.room() / copies_.size(), 1, iteration - iteration_);
    for (Copy& copy : copies_) {
      engine_.square(copy.x, count, {.addend = -2, .shift = shift_at(copy.first_shift, iteration_ + 1)});
    }
    iteration_ += count;
    pacer.spend(engine_, count * copies_.size());
  }
}

LucasCheckpoint run_lucas_lehmer(EngineSupervisor& supervisor, Pacer& pacer, JournalOf<LucasCheckpoint>& journal,
                                 const LucasSpec& spec) {
  return LucasRun(supervisor, pacer, journal, spec).run();
}

}  // namespace gimpsd
