// How a run of the service ends.
#pragma once

namespace gimpsd::service {

enum class Ending {
  done,
  failed,
  bad_worktodo,  // All else is done, but the file cannot be read.
  again,         // A device hung. Only the end of the process frees its context and its job's folder.
};

}  // namespace gimpsd::service
