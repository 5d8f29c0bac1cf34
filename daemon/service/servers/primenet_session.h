// Runs the agenda's errands, one at a time, and acts on each reply as primenet::next_step advises. What a reply changes
// is in the store before the next request goes out, and whatever could reserve work is noted there beforehand.
#pragma once

#include <set>
#include <string>

#include "daemon/service/common/async_store.h"
#include "daemon/service/servers/request_planner.h"
#include "daemon/service/servers/server.h"
#include "daemon/service/servers/server_alerts.h"
#include "primenet/next_step.h"

namespace gimpsd::service {

class PrimeNetSession {
 public:
  // `wake` asks the service for another step.
  PrimeNetSession(const Setup& setup, const Scheduler& scheduler, AsyncStore& async_store, Server& server,
                  ReturnedWork& returned, ServerAlerts& alerts, const Clock& clock, const Calendar& calendar,
                  std::function<void()> wake);

  void step();

  bool busy() const { return busy_; }
  bool stopped() const { return clock_() < stopped_until_; }
  bool settled() const { return !busy_ && !retries_.pending(); }

  // The line of this job is about to get its AID, which its result had better wait for.
  bool about_to_register(const primenet::Assignment& assignment) const;

  void settings_changed();
  void ask_for_cert_again() { planner_.ask_for_cert_again(); }

 private:
  using Step = primenet::Step;
  using Reply = primenet::Reply;
  using Change = AsyncStore::Change;

  void prepare(PlannedRequest planned);
  void send(PlannedRequest planned);
  void answered(const PlannedRequest& planned, const Reply& reply);
  Change follow_common_step(const PlannedRequest& planned, const Reply& reply, Step step);
  void put_off(const PlannedRequest& planned, const Reply& reply);
  void back_off(const PlannedRequest& planned, const std::string& why, std::chrono::seconds retry_after = {});

  // Each does in memory what the step means for its request, and returns what it means for the store.
  Change follow(const primenet::RegisterComputer&, const PlannedRequest& planned, const Reply& reply, Step step);
  Change follow(const primenet::SetOptions& request, const PlannedRequest& planned, const Reply& reply, Step step);
  Change follow(const primenet::GetWork& request, const PlannedRequest& planned, const Reply& reply, Step step);
  Change follow(const primenet::GetCert& request, const PlannedRequest& planned, const Reply& reply, Step step);
  Change follow(const primenet::RecoverWork& request, const PlannedRequest& planned, const Reply& reply, Step step);
  Change follow(const primenet::RegisterWork&, const PlannedRequest& planned, const Reply& reply, Step step);
  Change follow(const primenet::ReportProgress&, const PlannedRequest& planned, const Reply& reply, Step step);
  Change follow(const primenet::ReportResult&, const PlannedRequest& planned, const Reply& reply, Step step);
  Change follow(const primenet::Unreserve& request, const PlannedRequest& planned, const Reply& reply, Step step);
  void count_fetched(ReturnedWork::Source source, const Reply& reply);
  Change take_assignment(const Reply& reply, unsigned worker);
  bool knows(const std::string& aid, uint32_t exponent = 0) const;
  void stop();

  const Setup& setup_;
  AsyncStore& async_store_;
  Server& server_;
  ReturnedWork& returned_;
  ServerAlerts& alerts_;
  Clock clock_;
  Calendar calendar_;
  std::function<void()> wake_;
  Retries retries_;
  RequestPlanner planner_;
  std::set<uint32_t> registered_again_;  // exponents
  Time stopped_until_;
  bool refreshed_ = false;  // and no other request has been answered since
  bool busy_ = false;
  bool failing_ = false;
};

}  // namespace gimpsd::service
