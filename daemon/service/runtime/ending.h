// How a run of the service ends.
#pragma once

namespace gimpsd::service {

enum class Ending {
  done,
  failed,
  bad_worktodo,  // All else is done, but the file cannot be read.
  again,         // A device hung or a card has come. Only a new process frees a hung context, or sees a new card.
};

}  // namespace gimpsd::service
