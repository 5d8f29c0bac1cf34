// The service on its event loop: it passes news between the scheduler, the store, the workers and PrimeNet.
// It has no threads, sockets or timers of its own. runtime.cpp supplies real ones, and the tests virtual ones.
#pragma once

#include <list>
#include <optional>

#include "daemon/service/clerk.h"
#include "daemon/service/correspondent.h"
#include "daemon/service/courier.h"
#include "daemon/service/journal.h"
#include "daemon/service/scheduler.h"

namespace gimpsd::service {

// A started job is answered, later and on the loop, by Service::progressed and at last by Service::ended.
class Workers {
 public:
  virtual ~Workers() = default;
  virtual void start(const Start& order) = 0;
  virtual void stop(size_t device) = 0;
};

struct Surroundings {
  Clock clock;
  store::Store& store;
  net::Background store_thread;
  Workers& workers;
  Server& server;  // never called while offline
};

enum class Ending { done, failed };

class Service {
 public:
  Service(Setup setup, const Surroundings& surroundings);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  // To be called at the start and then regularly: waits end, and the user's edits are seen, at the next tick.
  void tick();

  void progressed(size_t device, const job::Progress& progress);
  void ended(size_t device, const job::Outcome& outcome);
  void stop();

  // Set once every job has stopped and the store has all there is to record.
  std::optional<Ending> ending() const { return ending_; }

 private:
  struct Unrecorded {
    primenet::Assignment assignment;
    primenet::Result result;
    bool failed = false;  // so the next try is at a tick
  };

  void step();
  void run_devices();
  void talk_to_primenet();
  void record_results();
  void save_speed(size_t device);
  void consider_ending();

  const Setup setup_;
  Clock clock_;
  Workers& workers_;
  Clerk clerk_;
  Scheduler scheduler_;
  Journal journal_;
  std::optional<Correspondent> correspondent_;  // these two only while online
  std::optional<Courier> courier_;

  std::list<Unrecorded> unrecorded_;
  bool recording_ = false;
  std::shared_ptr<const primenet::Worktodo> journalled_;
  Time next_survey_;
  bool result_since_cert_request_ = false;
  std::optional<Ending> stopping_;  // how the run will end once the jobs have
  std::optional<Ending> ending_;
};

}  // namespace gimpsd::service
