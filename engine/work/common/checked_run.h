// Runs a chain to its end whatever goes wrong on the way: checks it at intervals, goes back after a failure, and
// leaves checkpoints from which a later run carries on. A PRP test, a CERT, a lost proof residue and stage 1 of P-1
// are all this.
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
  bool verified = true;      // if not, the first check after resuming decides
  unsigned errors = 0;       // failed checks since the start of the test
  uint64_t length = 0;       // of the transform that computed it
  uint64_t too_short = 0;    // see EngineSupervisor
  uint64_t fingerprint = 0;  // of x, in a state that run_checked() returns. A stored one has Gerbicz's check instead.

  uint64_t position() const { return chain.iteration; }
  void require_intact() const { require_fingerprint(fingerprint, chain.x, chain.iteration); }
};

using Journal = JournalOf<Checkpoint>;

struct RunSpec {
  GerbiczState start;
  uint64_t end = 0;
  std::vector<uint64_t> points;  // iterations whose values the journal keeps, ascending
  double checkpoint_seconds = 600;
  Triplings triplings;
};

// The verified state at the course's end. Throws Stopped, or DeviceError when it gives the device up. Whichever way
// it ends, the journal has been given all that is worth saving.
Checkpoint run_checked(EngineSupervisor& supervisor, Pacer& pacer, Journal& journal, const RunSpec& spec);

}  // namespace gimpsd
