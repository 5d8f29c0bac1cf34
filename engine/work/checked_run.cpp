#include "engine/work/checked_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/work/numbers.h"
#include "engine/work/retried_run.h"

namespace gimpsd {
namespace {

constexpr double share_of_time_to_check_checkpoints = 0.01;

// Faulty hardware does not give the same wrong answer twice, but a transform that is too short does.
bool repeats(const FailedCheck& failure, const FailedCheck& earlier) {
  return (failure.position == earlier.position && failure.res64 == earlier.res64) ||
         (failure.inaccurate && earlier.inaccurate);
}

class CheckedRun final : public RetriedRun {
 public:
  CheckedRun(Rig& rig, Pacer& pacer, Journal& journal, Course course)
      : rig_(rig), pacer_(pacer), journal_(journal), course_(std::move(course)) {}

  Checkpoint run() {
    resume();
    attempt_until_done(rig_, pacer_);
    return std::move(good_);
  }

 private:
  void resume() {
    good_ = journal_.load(true, course_.end).value_or(Checkpoint{.chain = course_.start});
    // A product that runs from x_0 is kept if its blocks are of a fair size, since PRPLL can carry on only from such.
    if (good_.chain.block < std::min(course_.start.block, 200U)) {
      good_.chain = ChainState::start(good_.chain.x, good_.chain.iteration, course_.start.block);
    }
    if (auto later = journal_.load(false, course_.end); later && later->chain.iteration > good_.chain.iteration) {
      good_.errors = std::max(good_.errors, later->errors);
      unverified_ = std::move(later->chain);
    }
    saved_to_ = latest().iteration;
    rig_.recall_too_short(good_.too_short);
    journal_.reached(saved_to_, good_.errors);
    announce_start(rig_, course_.start.iteration, saved_to_, course_.end, course_.fault_at);
  }

  const ChainState& latest() const { return unverified_ ? *unverified_ : good_.chain; }

  bool is_done() const override { return good_.chain.iteration >= course_.end; }

  void attempt() override {
    rig_.with_engine([this](Engine& engine) { advance(engine); });
  }

  // From the latest state to the end, unless a check fails or a stop is asked for.
  void advance(Engine& engine) {
    Chain chain(engine, latest(), course_.triplings);
    // A bad device or checkpoint should show at once. A retry checks where the failure was, to compare with it.
    next_check_ =
        failures_.empty() ? chain.boundary(chain.iteration() + latest().block + 1) : failures_.back().position;
    try {
      for (attend(engine, chain); chain.iteration() < course_.end; attend(engine, chain)) {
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
    uint64_t halt = std::min({course_.end, next_check_, k + pacer_.room()});
    if (const auto point = std::ranges::upper_bound(course_.points, k); point != course_.points.end()) {
      halt = std::min(halt, *point);
    }
    return course_.fault_at > k ? std::min(halt, *course_.fault_at) : halt;
  }

  // Does whatever is due at the chain's iteration.
  void attend(Engine& engine, Chain& chain) {
    const uint64_t k = chain.iteration();
    journal_.reached(k, good_.errors);
    if (course_.fault_at == k) {
      course_.fault_at.reset();
      chain.flip_a_bit();
    }

    if (std::ranges::binary_search(course_.points, k)) {
      // A checkpoint on disk counts on the points before it, so only a verified value may replace one of those.
      if (k <= saved_to_) {
        check(engine, chain, pacer_);
        journal_.keep(k, [x = good_.chain.x] { return x; });
      } else {
        journal_.keep(k, chain.fetch());
      }
    }
    if (k >= next_check_ || k == course_.end) {
      check(engine, chain, pacer_);
      next_check_ = chain.boundary(k + 1, course_.start.block);
    }
    if (since_saving_.seconds() >= course_.checkpoint_seconds) {
      checkpoint(engine, chain, course_.checkpoint_seconds * share_of_time_to_check_checkpoints, &pacer_);
    }
  }

  // Makes the chain's state the good one, or throws FailedCheck.
  void check(Engine& engine, const Chain& chain, Pacer& pacer) {
    if (chain.iteration() == good_.chain.iteration) return;
    ChainState state = chain.state();
    const bool holds = Chain::check(engine, state, pacer, course_.triplings);
    const bool inaccurate = engine.take_accuracy().failed;
    if (!holds || inaccurate) throw FailedCheck(state.iteration, inaccurate, low64(state.x));

    good_.chain = std::move(state);
    good_.length = engine.method().length;
    good_is_saved_ = false;
    unverified_.reset();
    passed_a_check_ = true;
    if (chain.iteration() >= farthest_) rig_.note_progress();
    if (!failures_.empty() && chain.iteration() < failures_.back().position) return;
    failures_.clear();
    // Only now is the shorter length known to have been the trouble, and not the device.
    if (rig_.too_short() > good_.too_short) {
      good_.too_short = rig_.too_short();
      save();
    }
  }

  // Saves the chain's state: verified if that can be done in the time, and otherwise beside the last verified one.
  void checkpoint(Engine& engine, const Chain& chain, double seconds, const Pacer* to_heed = nullptr) {
    Pacer hurried = hurried_pacer(seconds, to_heed);
    const auto checked_in_time = [&] {
      if (static_cast<double>(chain.squarings_to_check()) * pacer_.seconds_per_product() > seconds) return false;
      try {
        check(engine, chain, hurried);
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
    unverified_.reset();
    ++good_.errors;
    good_is_saved_ = false;
    if (failures_.size() == failures_to_doubt_the_checkpoint && !passed_a_check_ && good_.chain.iteration > 0) {
      if (auto older = journal_.load(true, good_.chain.iteration - 1)) good_.chain = std::move(older->chain);
    }
    return {.check = "Gerbicz check",
            .place = fmt::format("iteration {}", failure.position),
            .back_to = good_.chain.iteration,
            .in_a_row = failures_.size(),
            .blames_the_length = repeated};
  }

  Rig& rig_;
  Pacer& pacer_;
  Journal& journal_;
  Course course_;

  Checkpoint good_;
  bool good_is_saved_ = true;
  std::optional<ChainState> unverified_;  // saved, and later than the good state
  Stopwatch since_saving_;
  uint64_t saved_to_ = 0;  // the latest iteration that may have a checkpoint
  uint64_t farthest_ = 0;  // that any attempt has aimed for
  uint64_t next_check_ = 0;
  bool passed_a_check_ = false;
  std::vector<FailedCheck> failures_;  // since the chain last got past the place of a failure
};

}  // namespace

Checkpoint run_checked(Rig& rig, Pacer& pacer, Journal& journal, Course course) {
  return CheckedRun(rig, pacer, journal, std::move(course)).run();
}

}  // namespace gimpsd
