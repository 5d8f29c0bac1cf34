// The whole service at one moment, for those that only look at it.
#pragma once

#include "daemon/service/contact.h"
#include "daemon/service/returned_work.h"
#include "daemon/service/scheduler.h"
#include "daemon/status/report.h"

namespace gimpsd::service {

struct Scene {
  const Setup& setup;
  const Cards& cards;
  const Scheduler& scheduler;
  const store::Snapshot& store;
  const Contact& contact;
  const ReturnedWork& returned;
  const std::map<std::string, double>& joules;  // by job
  status::PrimeNetState primenet = status::PrimeNetState::offline;
  Time started;
  Time now;
  Date date;
};

// All but the alerts.
status::Report report_on(const Scene& scene);

}  // namespace gimpsd::service
