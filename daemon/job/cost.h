// What a job will take of a device and of the disk, as far as is known before it starts.
#pragma once

#include <cstdint>
#include <optional>

#include "primenet/assignment.h"

namespace gimpsd::job {

// The power that a job aims for: the one wanted, or else the best, lowered if the exponent is too small for it.
unsigned proof_power(uint32_t exponent, std::optional<unsigned> wanted);

// The most bytes that a PRP test holds on disk at once. No other job needs more than a test without a proof.
struct DiskNeed {
  uint64_t residues = 0;  // in the folder for residues
  uint64_t state = 0;     // checkpoints and the proof, in the state folder
};
DiskNeed disk_needed(uint32_t exponent, unsigned power);

// About how much work the first step is. Devices differ widely in how the two kinds compare.
struct Effort {
  double squarings = 0;   // modulo M
  double candidates = 0;  // for a factor, before any sieving
};
Effort effort(const primenet::Assignment& assignment);

}  // namespace gimpsd::job
