// The first step of an assignment (see primenet/steps.h) on one device, from its start or its last checkpoint to its
// result. The service's workers and `gimpsd test` both come through here.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>

#include "engine/device.h"
#include "primenet/assignment.h"
#include "primenet/result.h"
#include "primenet/steps.h"

namespace gimpsd::job {

struct Folders {
  std::filesystem::path state;     // holds work/ and proofs/
  std::filesystem::path residues;  // another place for proof residues, or empty; if relative, within the state folder
};

struct Options {
  Folders folders;
  double checkpoint_seconds = 600;
  // 0: no proof; unset: the best. It may differ from run to run: the proof is made from the residues that there are.
  std::optional<unsigned> proof_power;
  Arithmetic arithmetic = Arithmetic::automatic;
  std::optional<double> memory_gib;
  std::string plan;
  bool beside_another = false;       // job, on the same device
  std::optional<uint64_t> stop_at;   // ends a PRP or LL test as Reached, after so many iterations from its start
  std::optional<uint64_t> fault_at;  // flips one bit at this iteration, once
};

inline constexpr const char* tuning_stage = "tuning";  // It comes before the checkpoint is read.

struct Progress {
  std::string stage;              // "PRP", "proof", "CERT", "LL", "S1" and "S2" of P-1, or as "TF77"
  double fraction = 0;            // of the stage
  uint64_t iteration = 0;         // of the stage
  double us_per_iteration = 0;    // 0 until it is known
  double eta_seconds = 0;         // to the end of the job, proof included; 0 until the speed is known
  unsigned errors = 0;            // failed checks since the start of the job
  bool room_for_another = false;  // the device would get more done with a second job beside this one
  bool parked = false;            // it has freed the device, and waits for the host
  bool minds_company = false;     // it would run on another plan if a second job came or went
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
  primenet::Result result;      // with its key and time, but no user or computer
  std::filesystem::path proof;  // proofs/<p>-<power>.proof, verified; empty if there is none
};

// The checkpoints are kept in every case.
struct Failed {
  enum class Kind {
    bad_work,    // no device can run it as it stands: its kind, its plan, a missing start value, a newer format
    no_plan,     // this device cannot run it, but another might
    bad_device,  // the device was lost repeatedly, or failed its self-test or check after check
    disk,        // worth trying again later
    in_use,      // another worker or process is running the same job
  };
  Kind kind = Kind::bad_work;
  std::string message;
};

using Outcome = std::variant<Interrupted, Reached, Finished, Failed>;

// Blocks until there is an outcome, which follows a stop request within 10 seconds. Until remove_files(), running a
// finished job again returns at once with the same result, but for its time, and the same proof.
Outcome run(const primenet::Assignment& assignment, const Device& device, const Options& options,
            const Observer& observer, const std::stop_token& stop);

// The job's folder within work/, as "prp-9973" or "tf-9973-40-41": that of the first step. Assignments with one name
// share their files, so run one at a time.
std::string name(const primenet::Assignment& assignment);

// That of the last step, which stays the same while the line is worked off. It tells whether two lines are for the same
// work, however much factoring each asks for first.
std::string last_name(const primenet::Assignment& assignment);

// Of its file in proofs/.
std::string proof_name(uint32_t exponent, unsigned power);

// Removes the checkpoints and residues, but not the proof. It does nothing to a job that is running, and never throws.
void remove_files(const primenet::Assignment& assignment, const Folders& folders);

// How far the newest checkpoint is, from 0 to 1, going by its name alone.
double saved_fraction(const primenet::Assignment& assignment, const Folders& folders);

// A CERT cannot run until its start value, in byte form, is stored. Storing throws std::invalid_argument for a wrong
// size or zero, and std::filesystem::filesystem_error. A stored value that turns out to be damaged is removed.
void store_cert_start(const primenet::Assignment& assignment, const Folders& folders, std::string_view bytes);
bool has_cert_start(const primenet::Assignment& assignment, const Folders& folders);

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

// The bytes of residues that the job has stored so far, and those that are free on the disk that they go to.
uint64_t residue_bytes(const primenet::Assignment& assignment, const Folders& folders);
uint64_t free_bytes(const Folders& folders);

}  // namespace gimpsd::job
