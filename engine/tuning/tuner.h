// Wraps a device so that it opens the plan that has proved fastest on it, and avoids those that have proved wrong.
//
// The timings are stored, and not the winner. Each request chooses among the plans that the device offers for it, so
// it cannot get a plan whose FFT is too short or whose round-off is too large for its exponent.
#pragma once

#include <ctime>
#include <memory>
#include <optional>
#include <string>

#include "engine/tuning/plan_failures.h"
#include "engine/tuning/search.h"

namespace gimpsd::tuning {

// Keeps timings between runs. A key is a string of hex digits. Threads may call at once, and neither call throws.
class Memory {
 public:
  virtual ~Memory() = default;
  virtual Timings load(const std::string& key) = 0;  // empty if there are none
  virtual void store(const std::string& key, const Timings& timings) = 0;
};

// The best plans for a request. Both are unset if nothing has been timed.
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
  // The least job, in squarings times exponent, that repays a search: about three minutes of the fastest card.
  double least_work = 2e14;
  std::function<std::time_t()> date = [] { return std::time(nullptr); };
};

class Tuner final : public Device {
 public:
  Tuner(std::shared_ptr<const Device> device, Surroundings surroundings);

  const DeviceInfo& info() const override { return device_->info(); }
  std::unique_ptr<Engine> open(const EngineRequest& request) const override;
  std::vector<std::string> plans(const EngineRequest& request) const override { return device_->plans(request); }
  std::vector<std::string> fallback_plans(const EngineRequest& request) const override {
    return device_->fallback_plans(request);
  }
  bool note_failure(const std::string& plan, const std::string& why) const override;
  std::unique_ptr<factoring::Searcher> open_searcher(const SearcherRequest& request) const override;
  Sharing sharing(const EngineRequest& request) const override;
  bool is_compiling() const override { return device_->is_compiling(); }

  Choice choice(const EngineRequest& request) const;

  // Whether a job of so many squarings should begin with the short search.
  bool is_due(const EngineRequest& request, double squarings) const;

  // The short search takes about a minute the first time. Later jobs continue it, for up to three minutes each, until
  // the likely plans are timed. If a plan crashes the process, the timings before it are kept.
  // Both functions throw Stopped on request, and then leave the stored timings as they were.
  void tune_briefly(const EngineRequest& request, const std::stop_token& stop,
                    const std::function<void(const Timing&)>& after_trial) const;
  // The long search starts afresh, and its timings replace the stored ones.
  Timings tune(const EngineRequest& request, const Terms& terms) const;

 private:
  std::string key(const EngineRequest& request, const std::string& device_id) const;
  Timings load(const EngineRequest& request) const;
  void store(const EngineRequest& request, const Timings& timings) const;
  Terms short_terms(const EngineRequest& request) const;
  std::string best_plan(const EngineRequest& request, unsigned jobs) const;
  std::unique_ptr<Engine> open_best(const EngineRequest& request) const;

  std::shared_ptr<const Device> device_;
  Surroundings surroundings_;
  mutable PlanFailures failures_;
};

}  // namespace gimpsd::tuning
