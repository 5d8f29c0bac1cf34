// The report in Prometheus's text format.
#pragma once

#include <string>

#include "daemon/status/report.h"

namespace gimpsd::status {

// Every metric is declared, but a value that is unknown has no sample.
std::string metrics_of(const Report& report);

}  // namespace gimpsd::status
