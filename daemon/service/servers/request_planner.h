// What to ask of PrimeNet next. Nothing is queued: each errand follows from the store and the forecast as they are
// now, so after a crash, an outage or a user's edit there is nothing to replay or to cancel.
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
  std::string subject;  // completes "PrimeNet: cannot ..." in the log, and is what Retries knows it by
  primenet::Request request;
  primenet::Assignment assignment;  // that it is about, if any
  int64_t result_id = 0;
  bool begun = false;  // of a progress report
  bool measured = false;
  bool cannot_run = false;  // the reason for giving it back, which otherwise is that it would wait too long
};

// The settings file rules, so these are sent after every registration, over any change made on the website.
std::deque<primenet::SetOptions> options(const Setup& setup);

class RequestPlanner {
 public:
  RequestPlanner(const Setup& setup, const Scheduler& scheduler, Retries& retries, const ReturnedWork& returned,
                 Clock clock, Calendar calendar);

  // In order: the computer, its options, results, returns, recovery, the user's lines, surplus, progress, a CERT,
  // work, and last the surplus and progress of lines that are far back in a long queue.
  std::optional<PlannedRequest> next(const store::Snapshot& store);

  void register_again() { registration_due_ = {}; }
  void registered(bool options_changed);  // on the server, since we last read them
  void options_sent() { options_.pop_front(); }
  void reported(const PlannedRequest& progress);
  void asked_for_work(unsigned worker);
  void asked_for_cert();
  void gave_back_work();
  void ask_for_cert_again() { cert_due_ = {}; }
  void ask_for_work_again() { work_due_ = {}; }

  // A recovery asks how many assignments a worker holds, and then for each. Any other request would change the list.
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
  // These two add errands until there are `most`.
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
