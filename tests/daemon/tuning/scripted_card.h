// GMP dressed as a GPU whose plans take as long as a script says, by a clock of its own.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/engine/exact_engine.h"

struct ScriptedPlan {
  enum class Flaw { none, does_not_open, wrong_product, wrong_now_and_then, round_off };

  std::string name;
  double squaring = 0.010;  // in seconds
  double in_a_pair = 0;     // for each squaring of either job; 0: the same
  double compiling = 4;
  Flaw flaw = Flaw::none;
  uint64_t length = 1000;
  uint32_t largest_exponent = UINT32_MAX;
  bool chained = false;  // so not offered for two jobs
  double jitter = 0;     // the share by which the time wanders from one call to the next
  bool likely = true;    // if not, it is only a fallback

  bool is_integer() const { return name.ends_with("arithmetic=integer"); }
};

class ScriptedCard final : public gimpsd::Device {
 public:
  std::vector<ScriptedPlan> script;
  std::vector<std::string> fallbacks;  // as the device reports them; open() goes by the script
  double copying = 0.004;
  gimpsd::DeviceInfo about{.kind = gimpsd::DeviceInfo::Kind::gpu, .number = "0", .name = "scripted", .driver = "1"};
  std::function<void(const ScriptedPlan&)> before_opening;
  std::function<void(uint32_t exponent, const ScriptedPlan&)> before_squaring;
  mutable std::atomic<double> now = 0;
  mutable std::vector<std::pair<uint32_t, std::string>> opened;

  const gimpsd::DeviceInfo& info() const override { return about; }

  std::vector<std::string> plans(const gimpsd::EngineRequest& request) const override {
    std::vector<std::string> names;
    for (const ScriptedPlan& plan : script) {
      const auto excluded = plan.is_integer() ? gimpsd::Arithmetic::fp64 : gimpsd::Arithmetic::integer;
      if (request.arithmetic != excluded && plan.length > gimpsd::too_short_in(request.too_short, "fp64") &&
          request.exponent <= plan.largest_exponent && !(plan.chained && request.beside_another) && plan.likely) {
        names.push_back(plan.name);
      }
    }
    return names;
  }

  std::vector<std::string> fallback_plans(const gimpsd::EngineRequest& /*request*/) const override { return fallbacks; }

  std::unique_ptr<gimpsd::Engine> open(const gimpsd::EngineRequest& request) const override {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> names = plans(request);
    std::erase_if(names, [&](const std::string& one) { return request.avoid.contains(one); });
    if (request.plan.empty() && names.empty()) throw gimpsd::UnfitDevice("no plan works");
    const std::string name = request.plan.empty() ? names.front() : request.plan;
    const ScriptedPlan& plan = *std::ranges::find(script, name, &ScriptedPlan::name);
    if (before_opening) before_opening(plan);
    opened.emplace_back(request.exponent, name);
    if (compiled_.insert(name).second) now += plan.compiling;
    if (plan.flaw == Flaw::does_not_open) throw gimpsd::NoUsablePlan("it does not compile");
    return std::make_unique<Engine>(*this, plan, request);
  }

 private:
  using Flaw = ScriptedPlan::Flaw;
  using Residue = gimpsd::Residue;
  using Multiplier = gimpsd::Multiplier;

  class Engine final : public gimpsd::ExactEngine {
   public:
    Engine(const ScriptedCard& card, ScriptedPlan plan, const gimpsd::EngineRequest& request)
        : ExactEngine(request.exponent), card_(card), plan_(std::move(plan)) {
      if (request.beside_another && plan_.in_a_pair > 0) plan_.squaring = plan_.in_a_pair;
    }

    void square(Residue& x, uint64_t times, gimpsd::Affine then) override {
      if (card_.before_squaring) card_.before_squaring(exponent(), plan_);
      ExactEngine::square(x, times, then);
      card_.now += static_cast<double>(times) * plan_.squaring * (1 + plan_.jitter * static_cast<int>(products_ % 3));
      if (plan_.flaw == Flaw::wrong_now_and_then && squarings_ < 100 && squarings_ + times >= 100) spoil(x);
      squarings_ += times;
    }
    void multiply(Residue& x, const Multiplier& y, gimpsd::Affine then) override {
      ExactEngine::multiply(x, y, then);
      ++products_;
      if (plan_.flaw == Flaw::wrong_product) spoil(x);
    }
    Residue clone(const Residue& x) override {
      card_.now += card_.copying;
      return ExactEngine::clone(x);
    }
    gimpsd::Accuracy take_accuracy() override { return {.failed = plan_.flaw == Flaw::round_off}; }
    gimpsd::Method method() const override { return {plan_.name, "fp64", plan_.length, 8 * plan_.length}; }

   private:
    void spoil(Residue& x) { x = make(value(x) + 1); }

    const ScriptedCard& card_;
    ScriptedPlan plan_;
    uint64_t squarings_ = 0;
    uint64_t products_ = 0;
  };

  mutable std::mutex mutex_;
  mutable std::set<std::string> compiled_;
};
