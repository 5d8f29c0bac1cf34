// The step before a job's first squaring: the short search for a plan, if this length has had none on the device.
#pragma once

#include "daemon/job/job_context.h"

namespace gimpsd::job {

// Throws Stopped on request.
void tune_if_due(JobContext& context);

}  // namespace gimpsd::job
