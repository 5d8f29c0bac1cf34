// Two implementations of Notify that write the engine's notices to the log. The second leaves out routine notices.
#pragma once

#include <string>

#include "daemon/common/log.h"
#include "engine/work/common/engine_supervisor.h"

namespace gimpsd::job {

inline void log_all(NoticeLevel level, const std::string& message) {
  log::write(level == NoticeLevel::news ? log::Level::info : log::Level::warning, message);
}

inline void log_troubles(NoticeLevel level, const std::string& message) {
  if (level != NoticeLevel::news) log_all(level, message);
}

}  // namespace gimpsd::job
