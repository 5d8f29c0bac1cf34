// When each job will start and end, at the measured speeds.
#pragma once

#include <vector>

#include "daemon/job/stage.h"
#include "daemon/service/common/clock.h"
#include "primenet/assignment.h"

namespace gimpsd::service {

// Valid until the scheduler is next changed.
struct Forecast {
  struct Job {
    const primenet::Assignment* assignment = nullptr;
    size_t device = 0;
    unsigned worker = 0;  // under which PrimeNet knows it
    Seconds starts_in{0};
    Seconds ends_in{0};
    double fraction = 0;
    bool begun = false;
    bool measured = false;                    // it is running, at a known speed
    bool guessed = false;                     // its end rests on a speed that is not known
    bool claimed = false;                     // it is running or finished
    job::Stage stage = job::Stage::starting;  // if it is running
  };
  struct Queue {
    Seconds length{0};
    size_t jobs = 0;
    size_t slots = 1;      // jobs that it runs at once
    bool guessed = false;  // as one of its jobs is
    bool healthy = true;   // the device can be given more
    bool cut = false;      // it takes from a section that goes on behind the front
  };
  std::vector<Job> jobs;                                // each device's in the order of their starts
  std::vector<Queue> queues;                            // by device
  std::vector<const primenet::Assignment*> unrunnable;  // not begun, and no device has a way to run them
  bool is_whole = true;                                 // or else it is of the front of each section only
};

}  // namespace gimpsd::service
