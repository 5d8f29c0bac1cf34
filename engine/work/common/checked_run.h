// Runs a chain of squarings to its end despite hardware errors and interruptions. It applies the Gerbicz check at
// intervals, rolls back after a failure, and saves checkpoints from which a later run can resume. PRP tests, CERTs,
// stage 1 of P-1 and the recomputation of lost proof residues all use it.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/math/fingerprint.h"
#include "engine/work/common/engine_supervisor.h"
#include "engine/work/common/gerbicz_chain.h"
#include "engine/work/common/journal.h"

namespace gimpsd {

struct Checkpoint {
  GerbiczState chain;
  bool verified = true;  // if not, the first check after resuming decides
  unsigned errors = 0;   // failed checks since the start of the test
  uint64_t length = 0;   // of the transform that computed it
  TooShort too_short;
  uint64_t fingerprint = 0;  // of x, in a state that run_checked() returns. A stored one has Gerbicz's check instead.

  uint64_t position() const { return chain.iteration; }
  void require_intact() const { require_fingerprint(fingerprint, chain.x, chain.iteration); }
};

using Journal = JournalOf<Checkpoint>;

// What to compute: the chain from `start` to iteration `end`.
struct RunSpec {
  GerbiczState start;
  uint64_t end = 0;
  std::vector<uint64_t> points;  // iterations whose residues are stored for a proof, ascending
  double checkpoint_seconds = 600;
  Triplings triplings;
};

// Returns the verified state at spec.end. Throws Stopped on request, or DeviceError if the device fails too often. In
// every case, all progress that is worth saving has been passed to the journal.
Checkpoint run_checked(EngineSupervisor& supervisor, Pacer& pacer, Journal& journal, const RunSpec& spec);

}  // namespace gimpsd
