// A device that opens the plan which has proved fastest on it, and otherwise its default.
//
// What is remembered is the timings and not the winner. Each request chooses afresh among the plans that the device
// offers for it, so a plan that is too short or too coarse for an exponent cannot be chosen.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/tuning/search.h"

namespace gimpsd::tuning {

// Keeps timings between runs. A key is a string of hex digits. Threads may call at once, and neither call throws.
class Memory {
 public:
  virtual ~Memory() = default;
  virtual Timings load(const std::string& key) = 0;  // empty if there are none
  virtual void store(const std::string& key, const Timings& timings) = 0;
};

// What the timings say of a request. Without any, both plans are unset.
struct Choice {
  std::optional<Timing> alone;
  std::optional<Timing> pair;
  bool pair_was_tried = false;

  bool room_for_another() const { return alone && pair && gains(*pair, *alone); }
};

struct Surroundings {
  std::shared_ptr<Memory> memory;
  std::string kernels;  // a hash of their source
  Clock now;
  // Squarings times exponent: about three minutes of the fastest card. A smaller job would not repay a search.
  double least_work = 2e14;
};

class Tuner final : public Device {
 public:
  Tuner(std::shared_ptr<const Device> device, Surroundings surroundings);

  const DeviceInfo& info() const override { return device_->info(); }
  std::unique_ptr<Engine> open(const EngineRequest& request) const override;
  std::vector<std::string> plans(const EngineRequest& request) const override { return device_->plans(request); }
  std::unique_ptr<factoring::Searcher> open_searcher(unsigned bits, Arithmetic arithmetic) const override;
  Sharing sharing(const EngineRequest& request) const override;

  Choice choice(const EngineRequest& request) const;

  // Whether a job of so many squarings should begin with the short search.
  bool is_due(const EngineRequest& request, double squarings) const;

  // Both throw Stopped on request, and then leave what was remembered as it was.
  // The short search takes under a minute. If a plan crashes the process, the timings before it stand.
  void tune_briefly(const EngineRequest& request, const std::stop_token& stop,
                    const std::function<void(const Timing&)>& after_trial) const;
  Timings tune(const EngineRequest& request, const Terms& terms) const;

 private:
  std::string key(const EngineRequest& request) const;
  std::string best_plan(const EngineRequest& request, unsigned jobs) const;

  std::shared_ptr<const Device> device_;
  Surroundings surroundings_;
};

}  // namespace gimpsd::tuning
