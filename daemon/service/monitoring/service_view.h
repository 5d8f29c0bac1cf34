// A read-only view of the whole service at one moment, from which the alerts and the status report are derived.
#pragma once

#include "daemon/service/scheduling/scheduler.h"
#include "daemon/service/servers/outage_tracker.h"
#include "daemon/service/servers/returned_work.h"
#include "daemon/status/report.h"

namespace gimpsd::service {

struct ServiceView {
  const Setup& setup;
  const ManagedDevices& managed;
  const Scheduler& scheduler;
  const store::Snapshot& store;
  const OutageTracker& outages;
  const ReturnedWork& returned;
  const std::map<std::string, double>& joules;  // by job
  status::PrimeNetState primenet = status::PrimeNetState::offline;
  Time started;
  Time now;
  Date date;
};

// Builds the status report, except for its alerts, which the caller adds.
status::Report report_on(const ServiceView& view);

}  // namespace gimpsd::service
