// The run keeps a "good" state, the latest that is believed to be right, and goes back to it after a failed check. If
// there is no time for a check when a checkpoint is due, the newer state is saved as "unverified" beside the good one,
// and the next check decides whether it was right.
#include "engine/work/common/checked_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/math/numbers.h"
#include "engine/work/common/retried_run.h"
#include "engine/work/common/timed_job.h"

namespace gimpsd {
namespace {

constexpr double share_of_time_to_check_checkpoints = 0.01;

// Whether a failure looks systematic. Faulty hardware is unlikely to give the same wrong residue twice, or to fail the
// round-off check twice in a row, but a transform that is too short does so.
bool repeats(const FailedCheck& failure, const FailedCheck& earlier) {
  return (failure.position == earlier.position && failure.res64 == earlier.res64) ||
         (failure.inaccurate && earlier.inaccurate);
}

class CheckedRun final : public RetriedRun {
 public:
  CheckedRun(EngineSupervisor& supervisor, Pacer& pacer, Journal& journal, const RunSpec& spec)
      : supervisor_(supervisor), pacer_(pacer), journal_(journal), spec_(spec) {}

  Checkpoint run() {
    resume();
    attempt_until_done(supervisor_, pacer_);
    supervisor_.fault().end_stage(spec_.end);
    return std::move(good_);
  }

 private:
  void resume() {
    load_good(spec_.end);
    if (auto later = journal_.load(false, spec_.end); later && later->chain.iteration > good_.chain.iteration) {
      good_.errors = std::max(good_.errors, later->errors);
      unverified_ = std::move(later->chain);
    }
    saved_to_ = latest().iteration;
    supervisor_.recall_too_short(good_.too_short);
    journal_.reached(saved_to_, good_.errors);
    announce_start(supervisor_, spec_.start.iteration, saved_to_);
  }

  void load_good(uint64_t at_most) {
    std::optional<Checkpoint> loaded = journal_.load(true, at_most);
    good_is_checked_ = !loaded;
    good_is_saved_ = true;
    good_ = std::move(loaded).value_or(Checkpoint{.chain = spec_.start});
    good_.fingerprint = fingerprint_of(good_.chain.x, good_.chain.iteration);
  }

  const GerbiczState& latest() const { return unverified_ ? *unverified_ : good_.chain; }

  bool is_at_end() const { return good_.chain.iteration >= spec_.end; }
  bool is_done() const override { return is_at_end() && good_is_checked_; }

  void attempt() override {
    supervisor_.with_engine([this](Engine& engine) {
      while (good_needs_a_check()) check_loaded_state(engine);
      if (is_done()) return;
      if (!unverified_ && has_short_blocks()) {
        good_.chain = GerbiczState::start(good_.chain.x, good_.chain.iteration, spec_.start.block);
      }
      advance(engine);
    });
  }

  // Whether the loaded state's block length is so small that a new Gerbicz product should be started. Blocks of 200 or
  // more are kept, because PRPLL can continue an exported test only if its product runs from iteration 0.
  bool has_short_blocks() const { return good_.chain.block < std::min(spec_.start.block, 200U); }

  // A loaded checkpoint is normally verified by the run's first Gerbicz check, which covers the whole past. It needs a
  // separate check only if that check has failed, or if none will follow because the run is already at its end or is
  // about to start a new Gerbicz product.
  bool good_needs_a_check() const {
    return !good_is_checked_ && !unverified_ && (!failures_.empty() || is_at_end() || has_short_blocks());
  }

  // Verifies the loaded checkpoint. A faulty device must not make us discard a correct checkpoint, so it is discarded
  // only if it fails twice with the same discrepancy, the round-off check passes, and the same engine then computes a
  // fresh chain correctly.
  void check_loaded_state(Engine& engine) {
    const auto discrepancy = [&] { return GerbiczChain::discrepancy(engine, good_.chain, pacer_, spec_.triplings); };
    engine.check_roundoff_always(true);
    const std::optional<uint64_t> found = discrepancy();
    const bool is_wrong = found && found == discrepancy() && computes_a_fresh_chain_correctly(engine);
    engine.check_roundoff_always(false);
    const bool inaccurate = engine.take_accuracy().failed;
    if (inaccurate || (found && !is_wrong)) throw FailedCheck(good_.chain.iteration, inaccurate, found.value_or(0));
    good_is_checked_ = true;
    if (is_wrong) discard_good();
  }

  bool computes_a_fresh_chain_correctly(Engine& engine) {
    GerbiczChain trial(engine, GerbiczState::start(dense_value(engine.exponent()) | 1, 0, spec_.start.block));
    // With a single block, both sides of the check would do the same squarings and share any systematic error.
    trial.advance_to(2 * uint64_t{spec_.start.block}, pacer_);
    return GerbiczChain::check(engine, trial.state(), pacer_);
  }

  void discard_good() {
    const uint64_t wrong = good_.chain.iteration;
    const unsigned errors = good_.errors + (failures_.empty() ? 1 : 0);
    journal_.discard(wrong);
    load_good(wrong);
    good_.errors = errors;
    saved_to_ = good_.chain.iteration;
    failures_.clear();
    supervisor_.notify(NoticeLevel::alert,
                       fmt::format("the checkpoint at iteration {} is damaged: it fails the Gerbicz check; {}", wrong,
                                   saved_to_ > spec_.start.iteration ? fmt::format("going back to {}", saved_to_)
                                                                     : "restarting from the beginning"));
  }

  // Runs from the latest state to the end, unless a check fails or a stop is requested.
  void advance(Engine& engine) {
    GerbiczChain chain(engine, latest(), spec_.triplings);
    // The first check comes after two blocks at most, to reveal a bad device or checkpoint early. A retry checks at the
    // iteration of the last failure instead, so that the two residues can be compared.
    next_check_ =
        failures_.empty() ? chain.boundary(chain.iteration() + latest().block + 1) : failures_.back().position;
    try {
      for (do_what_is_due(engine, chain); chain.iteration() < spec_.end; do_what_is_due(engine, chain)) {
        const uint64_t halt = next_halt(chain.iteration());
        farthest_ = std::max(farthest_, halt);
        chain.advance_to(halt, pacer_);
      }
    } catch (const Stopped&) {
      checkpoint(engine, chain, seconds_to_check_when_stopping);
      throw;
    }
  }

  uint64_t next_halt(uint64_t k) const {
    uint64_t halt = std::min({spec_.end, next_check_, k + pacer_.room()});
    if (const auto point = std::ranges::upper_bound(spec_.points, k); point != spec_.points.end()) {
      halt = std::min(halt, *point);
    }
    return supervisor_.fault().halt(k, halt);
  }

  // Does whatever is due at the chain's iteration: storing a proof residue, a Gerbicz check or a checkpoint.
  void do_what_is_due(Engine& engine, GerbiczChain& chain) {
    const uint64_t k = chain.iteration();
    journal_.reached(k, good_.errors);
    if (supervisor_.fault().at() == k) chain.inject_fault(supervisor_.fault());

    if (std::ranges::binary_search(spec_.points, k)) {
      // A checkpoint on disk relies on the proof residues before it, so only a verified value may overwrite those.
      if (k <= saved_to_) {
        check(engine, chain, pacer_);
        if (good_is_checked_) journal_.keep(k, [x = good_.chain.x] { return x; });
      } else {
        journal_.keep(k, chain.fetch());
      }
    }
    if (k >= next_check_ || k == spec_.end) {
      check(engine, chain, pacer_);
      next_check_ = chain.boundary(k + 1, spec_.start.block);
    }
    if (since_saving_.seconds() >= spec_.checkpoint_seconds) {
      checkpoint(engine, chain, spec_.checkpoint_seconds * share_of_time_to_check_checkpoints, &pacer_);
    }
  }

  // Runs the Gerbicz check and the round-off check. If both pass, the chain's state becomes the good state; otherwise
  // this throws FailedCheck.
  void check(Engine& engine, const GerbiczChain& chain, Pacer& pacer) {
    if (chain.iteration() == good_.chain.iteration) return;
    GerbiczState state = chain.state();
    const uint64_t fingerprint = fingerprint_of(state.x, state.iteration);
    const bool holds = GerbiczChain::check(engine, state, pacer, spec_.triplings);
    const bool inaccurate = engine.take_accuracy().failed;
    if (!holds || inaccurate) throw FailedCheck(state.iteration, inaccurate, low64(state.x));

    good_.chain = std::move(state);
    good_.fingerprint = fingerprint;
    good_.length = engine.method().length;
    good_is_saved_ = false;
    unverified_.reset();
    good_is_checked_ = true;
    if (chain.iteration() >= farthest_) supervisor_.note_progress();
    if (!failures_.empty() && chain.iteration() < failures_.back().position) return;
    failures_.clear();
    // A longer transform has passed the place of the failure, which shows that the length was at fault and not the
    // device. Only now is that recorded in the checkpoint.
    if (!supervisor_.too_short().empty() && supervisor_.too_short() != good_.too_short) {
      good_.too_short = supervisor_.too_short();
      save();
    }
  }

  // Saves the chain's state. It is checked first if that takes at most `seconds`; otherwise it is saved as unverified,
  // beside the last verified checkpoint.
  void checkpoint(Engine& engine, const GerbiczChain& chain, double seconds, const Pacer* parent = nullptr) {
    Pacer time_limited = pacer_with_time_limit(seconds, parent);
    const auto checked_in_time = [&] {
      if (static_cast<double>(chain.squarings_to_check()) * pacer_.seconds_per_product() > seconds) return false;
      try {
        check(engine, chain, time_limited);
        return true;
      } catch (const Stopped&) {
        return false;
      }
    };
    const bool verified = chain.iteration() == good_.chain.iteration || checked_in_time();
    save();
    if (!verified) {
      unverified_ = chain.state();
      saved_to_ = std::max(saved_to_, chain.iteration());
      journal_.save({*unverified_, false, good_.errors, engine.method().length, good_.too_short});
    }
    since_saving_ = {};
  }

  void save() override {
    if (!std::exchange(good_is_saved_, true)) journal_.save(good_);
  }

  Rollback roll_back(const FailedCheck& failure) override {
    const bool repeated = !failures_.empty() && repeats(failure, failures_.back());
    failures_.push_back(failure);
    if (std::exchange(unverified_, std::nullopt)) journal_.retract();
    ++good_.errors;
    good_is_saved_ = false;
    return {.check = "Gerbicz check",
            .place = fmt::format("iteration {}", failure.position),
            .back_to = good_.chain.iteration,
            .in_a_row = failures_.size(),
            .suspects_short_transform = repeated};
  }

  EngineSupervisor& supervisor_;
  Pacer& pacer_;
  Journal& journal_;
  const RunSpec& spec_;

  Checkpoint good_;
  bool good_is_checked_ = true;  // false for a loaded checkpoint until this run has verified it
  bool good_is_saved_ = true;
  std::optional<GerbiczState> unverified_;  // a saved state that is later than the good one and not yet checked
  Stopwatch since_saving_;
  uint64_t saved_to_ = 0;  // the latest iteration that may have a checkpoint
  uint64_t farthest_ = 0;  // the highest iteration that any attempt has aimed for
  uint64_t next_check_ = 0;
  std::vector<FailedCheck> failures_;  // since the last successful check at or past the latest failure
};

}  // namespace

Checkpoint run_checked(EngineSupervisor& supervisor, Pacer& pacer, Journal& journal, const RunSpec& spec) {
  return CheckedRun(supervisor, pacer, journal, spec).run();
}

}  // namespace gimpsd
