// The threads that call into drivers: one for each running job, and one for each device's sensors. Any of them may
// never return, so each owns all that it uses, and speaks to the service only through a gate that can be shut.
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

// While a job starts on a device, a file in the state folder says so. One that is found later tells of a crash.
std::filesystem::path start_mark(const std::filesystem::path& state, unsigned worker);

class JobThreads final : public Workers {
 public:
  using Event = std::function<void(Service&)>;
  using Post = std::function<void(Event)>;  // to the loop, from any thread

  // `setup` is called on the loop, for the settings as they are by then.
  JobThreads(Devices devices, job::Folders folders, std::function<const Setup&()> setup, Post post);
  JobThreads(const JobThreads&) = delete;
  JobThreads& operator=(const JobThreads&) = delete;
  // Leaves behind the threads that do not end at once.
  ~JobThreads() override;

  void start(const Start& order) override;
  void stop(Slot slot) override { jobs_.at(slot).request_stop(); }
  void throttle(size_t device, double share) override { *shares_[device] = share; }
  bool is_compiling(size_t device) const override { return devices_[device]->is_compiling(); }

 private:
  struct Gate {
    std::mutex mutex;
    Post post;  // empty once it is shut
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
  std::vector<std::shared_ptr<std::atomic<double>>> shares_;      // by device
  std::vector<std::shared_ptr<tuning::PlanSwitcher>> switchers_;  // likewise
  std::map<Slot, std::stop_source> jobs_;
  std::list<Thread> threads_;
};

}  // namespace gimpsd::service
