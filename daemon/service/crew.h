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

#include "daemon/devices.h"
#include "daemon/service/service.h"
#include "daemon/tuning/company.h"

namespace gimpsd::service {

// While a job starts on a device, a file in the state folder says so. One that is found later tells of a crash.
std::filesystem::path start_mark(const std::filesystem::path& state, unsigned worker);

class Crew final : public Workers {
 public:
  using News = std::function<void(Service&)>;
  using Post = std::function<void(News)>;  // to the loop, from any thread

  // `setup` is called on the loop, for the settings as they are by then.
  Crew(Devices devices, job::Folders folders, std::function<const Setup&()> setup, Post post);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  // Leaves behind the threads that do not end at once.
  ~Crew() override;

  void start(const Start& order) override;
  void stop(Seat seat) override { jobs_.at(seat).request_stop(); }
  void ease(size_t device, double share) override { *shares_[device] = share; }

 private:
  struct Gate {
    std::mutex mutex;
    Post post;  // empty once it is shut
    void pass(News news);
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
  std::vector<std::shared_ptr<std::atomic<double>>> shares_;  // by device
  std::vector<std::shared_ptr<tuning::Company>> companies_;   // likewise
  std::map<Seat, std::stop_source> jobs_;
  std::list<Thread> threads_;
};

}  // namespace gimpsd::service
