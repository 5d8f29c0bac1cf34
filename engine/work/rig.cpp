#include "engine/work/rig.h"

#include <fmt/core.h>

#include <utility>

#include "engine/gmp/reference.h"
#include "engine/tuning/tuner.h"
#include "engine/work/self_test.h"

namespace gimpsd {

Rig::Rig(const Device& device, EngineRequest request, std::stop_token stop, Notify notify)
    : device_(device), request_(std::move(request)), stop_(std::move(stop)), notify_(std::move(notify)) {
  request_.on_fallback = [this](const std::string& why) { notify_(Concern::alert, "using a slower plan: " + why); };
}

Engine& Rig::engine() {
  if (!engine_) {
    parked_ = false;
    Pacer pacer(stop_, {});
    pacer.stop_if_asked();
    std::unique_ptr<Engine> opened = open_engine(device_, request_);
    quick_self_test(*opened, pacer);
    engine_ = std::move(opened);
    if (const Method method = engine_->method(); method.length > 0) {
      arithmetics_[method.length] = method.arithmetic;
      notify_(Concern::news, fmt::format("plan {}: {} words of {:.2f} bits", method.plan, method.length,
                                         exponent() / static_cast<double>(method.length)));
      if (const tuning::Tuner* tuner = device_.tuner()) {
        room_for_another_ = tuner->choice(request_).room_for_another();
        minds_company_ = tuner->minds_company(request_);
      }
    }
  }
  return *engine_;
}

Method Rig::method() {
  Method method = with_engine([](Engine& engine) { return engine.method(); });
  method.room_for_another = room_for_another_;
  return method;
}

std::string Rig::arithmetic_of(uint64_t length) {
  if (length > 0 && arithmetics_.empty()) method();
  const auto found = arithmetics_.find(length);
  return found == arithmetics_.end() ? "" : found->second;
}

void Rig::park() {
  renew();
  parked_ = true;
}

void Rig::recover_from(const DeviceError& error) {
  constexpr unsigned most_losses = 3;
  renew();
  if (++losses_ >= most_losses) throw DeviceError(fmt::format("{} ({} tries)", error.what(), losses_));
  notify_(Concern::warning, fmt::format("{}; starting the device again", error.what()));
}

bool Rig::lengthen() {
  const uint64_t length = method().length;
  if (length == 0) return false;
  const EngineRequest before = request_;
  request_.plan.clear();
  request_.longer_than = length;
  renew();
  try {
    notify_(Concern::warning, fmt::format("{} words are too few; moved up to {}", length, method().length));
    return true;
  } catch (const NoUsablePlan&) {
    request_ = before;
    return false;
  }
}

void Rig::recall_too_short(uint64_t length) {
  if (!request_.plan.empty() || length <= request_.longer_than) return;
  request_.longer_than = length;
  renew();
}

}  // namespace gimpsd
