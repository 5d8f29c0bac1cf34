// Decides which request to send to PrimeNet next. There is no stored queue of requests: each is derived from the
// current store and forecast. So after a crash, an outage or a user's edit there is nothing to replay or to cancel.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "daemon/service/common/setup.h"
#include "daemon/service/scheduling/scheduler.h"
#include "daemon/service/servers/retries.h"
#include "daemon/service/servers/returned_work.h"
#include "daemon/store/store.h"
#include "primenet/request.h"

namespace gimpsd::service {

struct PlannedRequest {
  std::string subject;  // completes "PrimeNet: cannot ..." in the log, and is the request's key in Retries
  primenet::Request request;
  primenet::Assignment assignment;  // the one that the request is about, if any
  int64_t result_id = 0;
  bool begun = false;  // this and `measured` describe the job in a progress report
  bool measured = false;
  bool cannot_run = false;  // why work is given back: no device can run it, or else it would wait too long
};

// The requests that set PrimeNet's options from the settings file. They are sent after every registration, and so
// override any change that was made on the website.
std::deque<primenet::SetOptions> options(const Setup& setup);

class RequestPlanner {
 public:
  RequestPlanner(const Setup& setup, const Scheduler& scheduler, Retries& retries, const ReturnedWork& returned,
                 Clock clock, Calendar calendar);

  // Returns the most urgent request that is due, in this order:
  //   1. register the computer, and set its options;
  //   2. report results;
  //   3. give back AIDs, and recover assignments;
  //   4. register the user's own lines;
  //   5. give back surplus work, and report progress;
  //   6. fetch a CERT, and then other work;
  //   7. do step 5 for the lines that are far back in a long queue.
  std::optional<PlannedRequest> next(const store::Snapshot& store);

  void register_again() { registration_due_ = {}; }
  void registered(bool options_changed);  // whether they changed on the server since we last read them
  void options_sent() { options_.pop_front(); }
  void reported(const PlannedRequest& progress);
  void asked_for_work(unsigned worker);
  void asked_for_cert();
  void gave_back_work();
  void ask_for_cert_again() { cert_due_ = {}; }
  void ask_for_work_again() { work_due_ = {}; }

  // A recovery asks how many assignments a worker holds, and then fetches each by its index. No other request is sent
  // in between, since it could change the server's list.
  void recovery_counted(unsigned worker, unsigned count) { recovery_ = {worker, 0, count}; }
  bool recovery_advanced();  // true if it is complete
  void recovery_broken_off() { recovery_.reset(); }

 private:
  struct Recovery {
    unsigned worker = 0;
    unsigned fetched = 0;
    unsigned count = 0;
  };
  struct Report {
    Time time;
    Time promised_end;
    bool measured = false;
    bool is_outdated_by(const Forecast::Job& job, Time now) const;
  };

  std::optional<PlannedRequest> result(const store::Snapshot& store);
  std::optional<PlannedRequest> return_or_recovery(const store::Account& account);
  std::optional<PlannedRequest> own_line(const store::Account& account, const Forecast& forecast);
  // These two append requests until there are `most`.
  void surplus(const Forecast& forecast, size_t most, std::deque<PlannedRequest>& planned_requests);
  void progress(const Forecast& forecast, size_t most, std::deque<PlannedRequest>& planned_requests);
  std::optional<PlannedRequest> far_line(const store::Snapshot& store, bool has_far_lines);
  std::optional<PlannedRequest> cert(const store::Snapshot& store, const Forecast& forecast);
  std::optional<PlannedRequest> work(const store::Account& account, const Forecast& forecast);

  const Setup& setup_;
  const Scheduler& scheduler_;
  Retries& retries_;
  const ReturnedWork& returned_;
  Clock clock_;
  Calendar calendar_;
  Time registration_due_;
  std::deque<primenet::SetOptions> options_;
  std::optional<Recovery> recovery_;
  std::unordered_map<std::string, Report> reports_;  // by AID
  std::deque<PlannedRequest> far_requests_;
  Time far_lines_due_;
  Time work_due_;
  Time cert_due_;
  size_t cert_turn_ = 0;
  std::map<unsigned, unsigned> asked_today_;  // by worker
  Time day_ends_;
};

}  // namespace gimpsd::service
