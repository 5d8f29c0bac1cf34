#include "engine/work/two_stage/factor_search.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "engine/work/common/host_task.h"

namespace gimpsd {
namespace {

class FactorSearch final : public StageRun {
 public:
  // `stage` is filled in only if there is a stage 2.
  FactorSearch(EngineSupervisor& supervisor, Pacer& pacer, StageJournal& journal, const SearchSpec& spec,
               StageSpec& stage)
      : StageRun(supervisor, pacer, journal, stage),
        supervisor_(supervisor),
        pacer_(pacer),
        spec_(spec),
        stage_(stage) {}

  Finding search() {
    const bool has_stage_2 = spec_.range.b2 > spec_.range.b1;
    // The last GCD of stage 2 also has the factors of stage 1, but only if its range holds a prime.
    constexpr uint64_t widest_prime_gap = 540;  // below 10^12
    begin_gcd(spec_.of_stage_1, 0, spec_.range.b2 <= spec_.range.b1 + widest_prime_gap);
    if (has_stage_2) describe_stage_2();
    require_fingerprint(spec_.fingerprint, spec_.inputs, fingerprint_of(spec_.of_stage_1));
    unsigned errors = 0;
    if (has_stage_2) {
      const StageCheckpoint& last = run();
      if (finding_.found.empty()) begin_gcd(last.values, last.reached, true);
      require_intact();
      errors = last.errors;
    }
    if (spec_.frees_device) supervisor_.park();
    if (spec_.frees_device && finding_.found.empty() && !is_ready(gcds_.back(), std::chrono::seconds(1)))
      supervisor_.notify(NoticeLevel::news, "waiting for the last GCD, which runs on the CPU");
    while (!gcds_.empty() && finding_.found.empty()) conclude_gcd();
    finding_.errors = errors;
    return finding_;
  }

 private:
  void describe_stage_2() {
    const Stage2Setup setup = spec_.plan(spec_.range, spec_.buffers(supervisor_.method()));
    stage_ = {.name = "stage 2",
              .start = {spec_.range.b1, std::vector<mpz_class>(spec_.of_stage_1.size(), 1)},
              .end = spec_.range.b2,
              .inputs = spec_.inputs,
              .products = setup.products,
              .checkpoint_seconds = spec_.checkpoint_seconds,
              .open = [this](Calculator& calculator, const StageSpec&, const StageCheckpoint& from) {
                return open(calculator, from);
              }};
    if (spec_.on_stage_2) spec_.on_stage_2(setup);
  }

  // The buffers are counted anew for each engine, since fewer fit after a change to a longer transform. If allocating
  // them throws, the next attempt asks for half as many.
  std::unique_ptr<CheckedStage> open(Calculator& calculator, const StageCheckpoint& from) {
    const size_t buffers = std::min(spec_.buffers(supervisor_.method()), most_buffers_);
    const Stage2Setup setup = spec_.plan({from.reached, spec_.range.b2}, buffers);
    supervisor_.notify(NoticeLevel::news, "stage 2 " + setup.description);
    const size_t allowed = std::exchange(most_buffers_, setup.buffers / 2);
    std::unique_ptr<CheckedStage> stage = setup.open(calculator, stage_, from);
    most_buffers_ = allowed;
    return stage;
  }

  bool is_done() const override { return StageRun::is_done() || !finding_.found.empty(); }

  void after_step() override {
    if (!gcds_.empty() && is_ready(gcds_.front())) conclude_gcd();
  }

  void after_checkpoint(const StageCheckpoint& good) override {
    if (good.reached == spec_.range.b2 || !gcds_.empty() || since_gcd_.seconds() < spec_.gcd_seconds) return;
    begin_gcd(good.values, good.reached, false);
  }

  // An error in a GCD would make it miss a factor. In stage 2 a later GCD makes up for that, so only the last one is
  // computed twice.
  void begin_gcd(const std::vector<mpz_class>& numbers, uint64_t b2, bool is_last) {
    since_gcd_ = {};
    const SmoothBounds bounds = spec_.b1_of_p_minus_1 > 0 ? SmoothBounds{spec_.b1_of_p_minus_1, b2} : SmoothBounds{};
    gcds_.push_back(
        on_host([=, fingerprint = fingerprint_of(numbers), p = supervisor_.exponent(), known = spec_.known_factors] {
          std::vector<FoundFactor> found = factors_dividing(numbers, p, known, bounds);
          if (found.empty() && is_last) found = factors_dividing(numbers, p, known, bounds);
          require_fingerprint(fingerprint, numbers);
          return Finding{found, b2};
        }));
  }

  // GCDs are collected in the order in which they began, so that a factor of stage 1 is always credited to stage 1.
  void conclude_gcd() {
    finding_ = await(std::move(gcds_.front()), pacer_);
    gcds_.pop_front();
  }

  EngineSupervisor& supervisor_;
  Pacer& pacer_;
  const SearchSpec& spec_;
  StageSpec& stage_;
  size_t most_buffers_ = SIZE_MAX;
  std::deque<std::future<Finding>> gcds_;
  Stopwatch since_gcd_;
  Finding finding_;
};

}  // namespace

std::vector<mpz_class> Finding::factors() const {
  std::vector<mpz_class> all(found.size());
  std::ranges::transform(found, all.begin(), &FoundFactor::factor);
  return all;
}

Finding find_factors(EngineSupervisor& supervisor, Pacer& pacer, StageJournal& journal, const SearchSpec& spec) {
  StageSpec stage;
  return FactorSearch(supervisor, pacer, journal, spec, stage).search();
}

}  // namespace gimpsd
