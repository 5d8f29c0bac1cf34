// The interface through which the daemon runs, names and budgets every kind of work without naming any. kinds/ has one
// implementation for each kind. How the work is written in files and messages is the business of primenet/kind.h.
//
// Every function is pure virtual, so the compiler lists those that a new kind lacks. A `step` is an assignment whose
// first step (see primenet/steps.h) is of this kind, although its line may name a test that comes later.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "daemon/job/cost.h"
#include "daemon/job/job.h"
#include "daemon/job/stage.h"

namespace gimpsd::job {

class JobContext;

// The formats in which PRPLL and mfaktc save their progress, and which `gimpsd import` and `export` can convert.
enum class SaveFormat { prp, lucas_lehmer, factoring, cert };

class JobKind {
 public:
  virtual ~JobKind() = default;

  // Runs the step from its latest checkpoint to its result. On a stop request it saves, and then throws Stopped.
  virtual Outcome run(JobContext& context) const = 0;
  virtual Stage first_stage() const = 0;

  // ---- Files

  // The name of the job's folder. It must have the form <kind>-<exponent>[-...], and must differ between any two steps
  // that cannot share checkpoints.
  virtual std::string folder_name(const primenet::Assignment& step) const = 0;
  // How much of the step the checkpoints in the folder cover, from 0 to 1.
  virtual double saved_fraction(const primenet::Assignment& step, const std::filesystem::path& folder) const = 0;
  // Returns nothing if no other program's save files can be converted.
  virtual std::optional<SaveFormat> save_format() const = 0;

  // ---- Cost

  virtual Effort effort(const primenet::Assignment& step) const = 0;
  // About the most memory that the step takes of the host, apart from the buffers of a stage 2.
  virtual uint64_t host_bytes(const primenet::Assignment& step, DeviceInfo::Kind device,
                              unsigned proof_power) const = 0;

  // ---- Traits

  // Whether it computes modulo M. Such work needs the device's self-test, and has checkpoints as large as M.
  virtual bool uses_fft() const = 0;
  // Whether it has a stage that fills as much of the device's memory as it is allowed; see engine/device_memory.h.
  virtual bool has_stage_2() const = 0;
  // Whether it stores residues for a proof, which need room on the disk.
  virtual bool makes_proof() const = 0;
  // Whether it obeys Options::stop_at.
  virtual bool can_stop_at_iteration() const = 0;
};

const JobKind& job_kind(primenet::WorkKind kind);
inline const JobKind& job_kind(const primenet::Assignment& step) { return job_kind(kind_of(step)); }

}  // namespace gimpsd::job
