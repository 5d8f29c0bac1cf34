// A stage of squarings under the Gerbicz check, with checkpoints in the job's folder. A PRP test, a CERT and stage 1 of
// P-1 are all such stages, and differ only in their RunSpec.
#pragma once

#include <cstdint>

#include "daemon/job/job_context.h"
#include "daemon/job/residue_files.h"
#include "engine/work/common/checked_run.h"

namespace gimpsd::job {

// Returns the last checkpoint once it is on disk. `products_later` is the work of the job's later stages, for the ETA.
// `residues` is needed only if the spec has proof points.
Checkpoint run_checked_stage(JobContext& context, Stage stage, const RunSpec& spec, uint64_t products_later = 0,
                             ResidueFiles* residues = nullptr);

}  // namespace gimpsd::job
