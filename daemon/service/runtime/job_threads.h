// Runs the threads that call into drivers: one for each running job, and one for each GPU's sensors.
//
// A call into a driver may never return, so such a thread may outlive the service. Each thread therefore owns all that
// it uses, and sends its events through a Gate, which is closed when the service ends.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "daemon/devices/devices.h"
#include "daemon/service/runtime/service.h"
#include "daemon/tuning/plan_switcher.h"

namespace gimpsd::service {

// The path of a marker file that exists while a job is starting on the worker's device. If the next run finds it, the
// process crashed during that start.
std::filesystem::path start_mark(const std::filesystem::path& state, unsigned worker);

class JobThreads final : public Workers {
 public:
  using Event = std::function<void(Service&)>;
  using Post = std::function<void(Event)>;  // to the loop, from any thread

  // `setup` is called on the loop, for the settings as they are by then.
  JobThreads(Devices devices, job::Folders folders, std::function<const Setup&()> setup, Post post);
  JobThreads(const JobThreads&) = delete;
  JobThreads& operator=(const JobThreads&) = delete;
  // Stops the threads, and detaches those that do not end at once.
  ~JobThreads() override;

  void start(const Start& order) override;
  void stop(Slot slot) override { jobs_.at(slot).request_stop(); }
  void throttle(size_t device, double share) override { *shares_[device] = share; }
  bool is_compiling(size_t device) const override { return devices_[device]->is_compiling(); }

 private:
  struct Gate {
    std::mutex mutex;
    Post post;  // empty once the gate is closed
    void pass(Event event);
  };
  struct Thread {
    std::jthread thread;
    std::shared_ptr<std::atomic<bool>> done;
  };

  std::stop_source launch(std::function<void(const std::stop_token&)> work);
  void read_sensors(size_t device);

  Devices devices_;
  job::Folders folders_;
  std::function<const Setup&()> setup_;
  std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();
  std::vector<std::shared_ptr<std::atomic<double>>> shares_;      // by device, the share of the time that it may work
  std::vector<std::shared_ptr<tuning::PlanSwitcher>> switchers_;  // by device
  std::map<Slot, std::stop_source> jobs_;
  std::list<Thread> threads_;
};

}  // namespace gimpsd::service
