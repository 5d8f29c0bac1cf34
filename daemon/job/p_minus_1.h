// A P-1 job on disk. Its folder holds the file `bounds`, the checkpoints of stage 1, those of stage 2 in stage-2/, and
// at last the file `result`.
#pragma once

#include "daemon/job/job_context.h"

namespace gimpsd::job {

// Throws Stopped once the work so far is saved.
primenet::Result factor_by_p_minus_1(JobContext& context);

}  // namespace gimpsd::job
