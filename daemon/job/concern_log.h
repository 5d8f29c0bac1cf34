// Two ways for the log to take what work says of itself. Each is a Notify.
#pragma once

#include <string>

#include "daemon/log.h"
#include "engine/work/rig.h"

namespace gimpsd::job {

inline void log_all(Concern concern, const std::string& message) {
  log::write(concern == Concern::news ? log::Level::info : log::Level::warning, message);
}

inline void log_troubles(Concern concern, const std::string& message) {
  if (concern != Concern::news) log_all(concern, message);
}

}  // namespace gimpsd::job
