// The first step of an assignment (see primenet/steps.h) on one device, from its start or its last checkpoint to its
// result. The service's workers and `gimpsd test` both come through here.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>

#include "daemon/job/failure.h"
#include "daemon/job/folder.h"
#include "daemon/job/progress.h"
#include "engine/device.h"
#include "engine/work/lucas_lehmer/lucas_check.h"
#include "primenet/assignment.h"
#include "primenet/result.h"
#include "primenet/steps.h"

namespace gimpsd::job {

struct Options {
  Folders folders;
  double checkpoint_seconds = 600;
  // 0: no proof; unset: the best. It may differ from run to run: the proof is made from the residues that there are.
  std::optional<unsigned> proof_power;
  unsigned least_proof_power = 0;  // missing residues are computed again rather than go below it
  Arithmetic arithmetic = Arithmetic::automatic;
  std::optional<double> memory_gib;
  std::string plan;
  bool stop_waits_for_disk = false;  // or else a stop that cannot be saved ends as Failed
  bool beside_another = false;       // job, on the same device
  std::optional<uint64_t> stop_at;   // ends a PRP or LL test as Reached, after so many iterations from its start
  std::optional<uint64_t> fault_at;  // flips a random bit at this iteration, once; see InjectedFault
  std::optional<uint64_t> fault_seed;
  LucasCheck lucas_check = LucasCheck::twice;
};

// Any may be empty. A job also writes to the log itself, alerts included.
struct Observer {
  // About once a second, on the calling thread and with the device idle. So to sleep in it is to ease the device off.
  std::function<void(const Progress&)> progress;
  std::function<void(const std::string&)> alert;  // once for each trouble that the job works around; on any thread
  std::function<void()> before_logging;           // on any thread
};

// The stop was honoured, and the work so far is on disk.
struct Interrupted {};

struct Reached {
  uint64_t iterations = 0;
  std::string res64;
};

struct Finished {
  primenet::Result result;      // with its AID and time, but no user or computer
  std::filesystem::path proof;  // proofs/<p>-<power>.proof, verified; empty if there is none
};

using Outcome = std::variant<Interrupted, Reached, Finished, Failed>;

// Blocks until there is an outcome, which follows a stop request within 10 seconds unless it waits for the disk. Until
// remove_files(), running a finished job again checks its last checkpoint and returns the same result, but for its
// time, and the same proof.
Outcome run(const primenet::Assignment& assignment, const Device& device, const Options& options,
            const Observer& observer, const std::stop_token& stop);

}  // namespace gimpsd::job
