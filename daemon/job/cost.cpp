#include "daemon/job/cost.h"

#include <algorithm>

#include "daemon/job/checkpoint_files.h"
#include "daemon/job/kind.h"
#include "engine/math/numbers.h"
#include "engine/work/prp/proof.h"

namespace gimpsd::job {

unsigned proof_power(uint32_t exponent, std::optional<unsigned> wanted) {
  return std::min(wanted.value_or(best_proof_power(exponent)), highest_proof_power(exponent));
}

DiskNeed disk_needed(uint32_t exponent, unsigned power) {
  constexpr uint64_t disk_block = 4096;
  constexpr uint64_t checkpoints = CheckpointFiles::verified_kept + 2;  // One is unverified, and one is being written.
  const uint64_t residue = byte_size(exponent) + disk_block;
  // A checkpoint holds two residues, and a proof one more than its power.
  return {.residues = ((uint64_t{1} << power) - 1) * residue,
          .state = (2 * checkpoints + (power > 0 ? power + 1 : 0)) * residue};
}

Effort effort(const primenet::Assignment& assignment) { return job_kind(assignment).effort(assignment); }

}  // namespace gimpsd::job
