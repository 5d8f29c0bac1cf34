#include "engine/tuning/search.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace gimpsd::tuning {
namespace {

// What a trial is assumed to take until a longer one is seen. The default's own tells little, as it may be cached.
constexpr double fp64_trial_seconds = 8;
constexpr double slow_trial_seconds = 25;
constexpr double ample_seconds = 180;  // of a search

// A squaring makes two or three passes over the data, which cost as many copies. Within twice that, memory limits the
// card and FP64 does not.
constexpr double copies_if_fp64_is_strong = 6;
// A plan that is slower than this has probably been compiled badly, as with its points in scratch memory.
constexpr double copies_if_far_too_slow = 50;

// No variant makes up for an arithmetic that is this much slower than the best plan, and no second job for a plan.
constexpr double hopeless_arithmetic = 1.25;
constexpr double hopeless_for_a_pair = 1.1;

// A plan names its arithmetic last, unless that is FP64.
Arithmetic arithmetic_of(const std::string& plan) {
  return plan.find("arithmetic=") == std::string::npos ? Arithmetic::fp64
                                                       : arithmetic_named(plan.substr(plan.rfind('=') + 1)).arithmetic;
}
bool is_fp64(const std::string& plan) { return arithmetic_of(plan) == Arithmetic::fp64; }

EngineRequest for_jobs(EngineRequest request, unsigned jobs) {
  request.beside_another = jobs > 1;
  return request;
}

struct PlannedTrial {
  std::string plan;
  unsigned jobs = 1;
  bool ignores_deadline = false;
};

// The trials that are worth making, given the timings so far.
class Worklist {
 public:
  Worklist(const Device& device, const EngineRequest& request, const Terms& terms, std::time_t today)
      : likely_(device.plans(for_jobs(request, 1))),
        fallbacks_(device.fallback_plans(for_jobs(request, 1))),
        alone_(allowed_plans(device, request, 1)),
        paired_(allowed_plans(device, request, 2)),
        time_is_short_(terms.seconds < ample_seconds),
        today_(today),
        timings_(terms.earlier) {}

  Timings& timings() { return timings_; }
  const Timing* best() const { return winner(timings_, alone_, 1); }
  const Timing* best_pair() const { return winner(timings_, paired_, 2); }

  // The most important first.
  std::vector<PlannedTrial> trials() const {
    if (likely_.empty()) return {};
    if (timings_.empty()) return {{likely_.front(), 1, true}};
    std::vector<PlannedTrial> trials;
    const Timing* leader = best();
    if (leader == nullptr || leader->copies > copies_if_far_too_slow) {
      for (const std::string& plan : fallbacks_) trials.push_back({plan, 1, true});
    }
    for (const Timing& timing : timings_) {  // Of these, only failed trials that are due again pass the filter below.
      if (std::ranges::count(timing.jobs > 1 ? paired_ : alone_, timing.plan) > 0)
        trials.push_back({timing.plan, timing.jobs});
    }
    for (const ArithmeticNames& names : arithmetics) {
      const bool is_other = names.arithmetic != arithmetic_of(likely_.front());
      if (is_other && (!fp64_is_strong() || !time_is_short_)) add_first(trials, likely_, names.arithmetic, 1);
    }
    if (leader != nullptr) add_first(trials, paired_, arithmetic_of(leader->plan), 2);
    for (const std::string& plan : likely_) {
      if (worth_its_variants(arithmetic_of(plan))) trials.push_back({plan, 1});
    }
    for (const std::string& plan : paired_) {
      if (is_within({plan}, hopeless_for_a_pair)) trials.push_back({plan, 2});
    }
    std::erase_if(trials,
                  [&](const PlannedTrial& planned) { return !is_open(timings_, planned.plan, planned.jobs, today_); });
    return trials;
  }

 private:
  void add_first(std::vector<PlannedTrial>& trials, const std::vector<std::string>& plans, Arithmetic arithmetic,
                 unsigned jobs) const {
    const auto first = std::ranges::find(plans, arithmetic, arithmetic_of);
    if (first != plans.end() && !was_wrong(timings_, *first)) trials.push_back({*first, jobs});
  }

  bool fp64_is_strong() const {
    const Timing* standard = winner(timings_, {likely_.front()}, 1);
    return standard != nullptr && is_fp64(standard->plan) && standard->copies > 0 &&
           standard->copies < copies_if_fp64_is_strong;
  }

  // An arithmetic is worth them once it has been timed, unless it came out far behind.
  bool worth_its_variants(Arithmetic arithmetic) const {
    std::vector<std::string> timed;
    for (const Timing& timing : timings_) {
      if (timing.jobs == 1 && arithmetic_of(timing.plan) == arithmetic) timed.push_back(timing.plan);
    }
    return !timed.empty() && (winner(timings_, timed, 1) == nullptr || is_within(timed, hopeless_arithmetic));
  }

  // Whether the best of these plans takes at most `factor` times as long as the best of all.
  bool is_within(const std::vector<std::string>& plans, double factor) const {
    const Timing* own = winner(timings_, plans, 1);
    const Timing* leader = best();
    return own != nullptr && leader != nullptr && own->seconds <= factor * leader->seconds;
  }

  const std::vector<std::string> likely_;
  const std::vector<std::string> fallbacks_;
  const std::vector<std::string> alone_;
  const std::vector<std::string> paired_;
  const bool time_is_short_;
  const std::time_t today_;
  Timings timings_;
};

class Search {
 public:
  Search(const Device& device, const EngineRequest& request, const Terms& terms, const Clock& now, std::time_t today)
      : device_(device),
        request_(request),
        terms_(terms),
        now_(now),
        today_(today),
        work_(device, request, terms, today) {}

  Timings run() {
    const double began = now_();
    // The last trial may be a second one of the incumbent, so its time is held back.
    deadline_ = began + terms_.seconds - fp64_trial_seconds;
    if (const std::optional<PlannedTrial> first = next_step(); first && work_.timings().empty()) {
      const double seconds_to_open = time(*first);
      deadline_ = began + seconds_to_open + terms_.seconds - (now_() - began - seconds_to_open);
    }
    const std::optional<Timing> incumbent = work_.best() ? std::optional(*work_.best()) : std::nullopt;
    while (const std::optional<PlannedTrial> planned = next_step()) time(*planned);
    if (incumbent && has_lost(*incumbent)) time_again(*incumbent);
    return work_.timings();
  }

 private:
  std::optional<PlannedTrial> next_step() {
    for (const PlannedTrial& planned : work_.trials()) {
      const bool is_compiled = winner(work_.timings(), {planned.plan}, 3 - planned.jobs) != nullptr;
      if (planned.ignores_deadline || now_() + (is_compiled ? longest_fp64_ : longest(planned.plan)) < deadline_)
        return planned;
    }
    return std::nullopt;
  }

  bool has_lost(const Timing& incumbent) const {
    const Timing* best = work_.best();
    const Timing* pair = work_.best_pair();
    return best != nullptr && (best->plan != incumbent.plan || (pair != nullptr && gains(*pair, incumbent)));
  }

  // Another program may have had the card during the first trial. That can only slow a plan, so the better time counts.
  void time_again(const Timing& incumbent) {
    time({incumbent.plan});
    const Timing* again = winner(work_.timings(), {incumbent.plan}, 1);
    if (again == nullptr || again->seconds <= incumbent.seconds) return;
    record(work_.timings(), incumbent);
    save(work_.timings());
  }

  // Returns the seconds that it took to open the plan.
  double time(const PlannedTrial& planned) {
    Timings if_it_crashes = work_.timings();
    record(if_it_crashes,
           {.plan = planned.plan, .jobs = planned.jobs, .verdict = Timing::Verdict::crashed, .date = today_});
    save(if_it_crashes);

    EngineRequest request = for_jobs(request_, planned.jobs);
    request.plan = planned.plan;
    const double began = now_();
    Trial trial = try_plan(device_, request, now_, terms_.stop);
    longest(planned.plan) = std::max(longest(planned.plan), now_() - began);
    trial.timing.date = today_;
    record(work_.timings(), trial.timing);
    save(work_.timings());
    if (terms_.after_trial) terms_.after_trial(trial.timing);
    return trial.seconds_to_open;
  }

  void save(const Timings& timings) const {
    if (terms_.save) terms_.save(timings);
  }

  double& longest(const std::string& plan) { return is_fp64(plan) ? longest_fp64_ : longest_other_; }

  const Device& device_;
  const EngineRequest& request_;
  const Terms& terms_;
  const Clock& now_;
  const std::time_t today_;
  Worklist work_;
  double deadline_ = 0;
  double longest_fp64_ = fp64_trial_seconds;
  double longest_other_ = slow_trial_seconds;
};

}  // namespace

std::vector<std::string> allowed_plans(const Device& device, EngineRequest request, unsigned jobs) {
  request = for_jobs(std::move(request), jobs);
  std::vector<std::string> plans = device.plans(request);
  for (const std::string& plan : device.fallback_plans(request)) {
    if (std::ranges::count(plans, plan) == 0) plans.push_back(plan);
  }
  return plans;
}

bool has_trials_left(const Device& device, const EngineRequest& request, const Terms& terms, std::time_t today) {
  return !Worklist(device, request, terms, today).trials().empty();
}

Timings search(const Device& device, const EngineRequest& request, const Terms& terms, const Clock& now,
               std::time_t today) {
  return Search(device, request, terms, now, today).run();
}

}  // namespace gimpsd::tuning
