// Estimates of what a job will take of a device and of the disk. The scheduler needs them before the job starts.
#pragma once

#include <cstdint>
#include <optional>

#include "primenet/assignment.h"

namespace gimpsd::job {

// Returns the proof power that a test aims for. That is the wanted one, or else the best for the exponent, and it is
// lowered if the exponent is too small for it.
unsigned proof_power(uint32_t exponent, std::optional<unsigned> wanted);

// The most bytes that a PRP test holds on disk at once. No other job needs more than a test without a proof.
struct DiskNeed {
  uint64_t residues = 0;  // in the folder for residues
  uint64_t state = 0;     // checkpoints and the proof, in the state folder
};
DiskNeed disk_needed(uint32_t exponent, unsigned power);

// The approximate amount of work in an assignment's first step. It has two measures, because the ratio of their speeds
// differs widely between devices.
struct Effort {
  double squarings = 0;   // modulo M
  double candidates = 0;  // for a factor, before any sieving
};
Effort effort(const primenet::Assignment& assignment);

}  // namespace gimpsd::job
