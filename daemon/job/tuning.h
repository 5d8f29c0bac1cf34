// Before a job's first squaring, the plans for its FFT length are timed briefly, unless that has been done on this
// device.
#pragma once

#include "daemon/job/job_context.h"

namespace gimpsd::job {

// Does nothing if the job is too short to repay the time. Throws Stopped if a stop is requested.
void tune_if_due(JobContext& context);

}  // namespace gimpsd::job
