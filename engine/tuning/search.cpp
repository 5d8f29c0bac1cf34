#include "engine/tuning/search.h"

#include <algorithm>
#include <utility>

namespace gimpsd::tuning {
namespace {

// What a trial is taken to cost until a dearer one is seen. The default's tells little, as its kernels may be cached.
constexpr double fp64_trial_seconds = 8;
constexpr double integer_trial_seconds = 45;

// Two or three passes over the data cost as many copies. Within twice that, FP64 is not what holds a card back.
constexpr double copies_if_fp64_is_strong = 6;

// No variant makes up for so much time, and no second job for so much.
constexpr double hopeless_arithmetic = 1.25;
constexpr double hopeless_for_a_pair = 1.1;

bool is_fp64(const std::string& plan) { return plan.find("arithmetic=") == std::string::npos; }

class Search {
 public:
  Search(const Device& device, EngineRequest request, const Terms& terms, const Clock& now)
      : device_(device),
        request_(std::move(request)),
        terms_(terms),
        now_(now),
        alone_(candidates(device, request_, 1)),
        paired_(candidates(device, request_, 2)) {}

  Timings run() {
    if (alone_.empty()) return {};
    const double began = now_();
    const Trial first = time(alone_.front(), 1);
    const double seconds_for_a_rematch = now_() - began - first.seconds_to_open;
    deadline_ = began + first.seconds_to_open + terms_.seconds - seconds_for_a_rematch;
    settle_arithmetic(first);
    if (const Timing* best = winner(timings_, alone_, 1)) offer_first(paired_, is_fp64(best->plan), 2);

    for (const std::string& plan : alone_) {
      if (worth_its_variants(is_fp64(plan))) offer(plan, 1);
    }
    for (const std::string& plan : paired_) {
      if (is_within({plan}, hopeless_for_a_pair)) offer(plan, 2);
    }
    if (default_has_lost()) rematch();
    return timings_;
  }

 private:
  bool default_has_lost() const {
    const Timing* standard = winner(timings_, {alone_.front()}, 1);
    const Timing* pair = winner(timings_, paired_, 2);
    return standard != nullptr &&
           (winner(timings_, alone_, 1) != standard || (pair != nullptr && gains(*pair, *standard)));
  }

  // Something else may have had the card at first. That only ever slows a plan, so the better time is the truer.
  void rematch() {
    const Timing again = time(alone_.front(), 1).timing;
    if (again.verdict != Timing::Verdict::right) return;
    timings_.pop_back();
    if (again.seconds < timings_.front().seconds) timings_.front() = again;
  }

  void settle_arithmetic(const Trial& first) {
    const Timing& timing = first.timing;
    const bool fp64_is_strong = is_fp64(timing.plan) && timing.verdict == Timing::Verdict::right &&
                                timing.seconds < copies_if_fp64_is_strong * first.seconds_to_copy;
    const bool time_is_short = terms_.seconds < 4 * integer_trial_seconds;
    if (!fp64_is_strong || !time_is_short) offer_first(alone_, !is_fp64(timing.plan), 1);
  }

  // One that has been timed is, unless it came out far behind.
  bool worth_its_variants(bool fp64) const {
    std::vector<std::string> timed;
    for (const Timing& timing : timings_) {
      if (timing.jobs == 1 && is_fp64(timing.plan) == fp64) timed.push_back(timing.plan);
    }
    return !timed.empty() && (winner(timings_, timed, 1) == nullptr || is_within(timed, hopeless_arithmetic));
  }

  // Whether the best of these plans takes at most so many times as long as the best of all.
  bool is_within(const std::vector<std::string>& plans, double factor) const {
    const Timing* own = winner(timings_, plans, 1);
    return own != nullptr && own->seconds <= factor * winner(timings_, alone_, 1)->seconds;
  }

  void offer_first(const std::vector<std::string>& plans, bool fp64, unsigned jobs) {
    const auto first = std::ranges::find(plans, fp64, is_fp64);
    if (first != plans.end()) offer(*first, jobs);
  }

  void offer(const std::string& plan, unsigned jobs) {
    bool compiled = false;
    for (const Timing& timing : timings_) {
      if (timing.plan != plan) continue;
      if (timing.jobs == jobs || timing.verdict == Timing::Verdict::wrong) return;
      compiled |= timing.verdict == Timing::Verdict::right;
    }
    if (now_() + (compiled ? dearest_fp64_ : dearest(plan)) < deadline_) time(plan, jobs);
  }

  Trial time(const std::string& plan, unsigned jobs) {
    EngineRequest request = request_;
    request.plan = plan;
    request.beside_another = jobs > 1;
    const double began = now_();
    Trial trial = try_plan(device_, request, now_, terms_.stop);
    dearest(plan) = std::max(dearest(plan), now_() - began);
    timings_.push_back(trial.timing);
    if (terms_.after_trial) terms_.after_trial(timings_);
    return trial;
  }

  double& dearest(const std::string& plan) { return is_fp64(plan) ? dearest_fp64_ : dearest_integer_; }

  const Device& device_;
  const EngineRequest request_;
  const Terms& terms_;
  const Clock& now_;
  const std::vector<std::string> alone_;
  const std::vector<std::string> paired_;
  double deadline_ = 0;
  double dearest_fp64_ = fp64_trial_seconds;
  double dearest_integer_ = integer_trial_seconds;
  Timings timings_;
};

}  // namespace

std::vector<std::string> candidates(const Device& device, EngineRequest request, unsigned jobs) {
  request.beside_another = jobs > 1;
  return device.plans(request);
}

Timings search(const Device& device, const EngineRequest& request, const Terms& terms, const Clock& now) {
  return Search(device, request, terms, now).run();
}

}  // namespace gimpsd::tuning
