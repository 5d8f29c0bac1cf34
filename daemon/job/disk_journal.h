// Writes a run's checkpoints and residues in the background, so that the device does not wait for the disk. One write
// is under way at a time, which keeps them in order and bounds the memory.
//
// A failed write never stops the run. A checkpoint is tried again, and a residue is recomputed for the proof.
#pragma once

#include <functional>
#include <future>
#include <optional>

#include "daemon/job/checkpoint_files.h"
#include "daemon/job/meter.h"
#include "daemon/job/residue_files.h"

namespace gimpsd::job {

class DiskJournal final : public Journal {
 public:
  DiskJournal(CheckpointFiles checkpoints, ResidueFiles& residues, Meter& meter, Notify notify);

  std::optional<Checkpoint> load(bool verified, uint64_t at_most) override;
  void save(const Checkpoint& checkpoint) override;
  void keep(uint64_t point, const mpz_class& x) override;
  void reached(uint64_t iteration, unsigned errors) override { meter_.reached(iteration, errors); }

  // Waits for the writes. False if a checkpoint cannot be saved even now.
  [[nodiscard]] bool flush();

 private:
  void in_background(std::function<void()> write);
  void wait();
  void write_checkpoints();

  CheckpointFiles checkpoints_;
  ResidueFiles& residues_;
  Meter& meter_;
  Notify notify_;
  // While a write is under way, it alone touches these and the residues.
  std::optional<Checkpoint> unsaved_verified_;
  std::optional<Checkpoint> unsaved_unverified_;
  bool failing_ = false;
  std::future<void> writing_;  // Last, since its destructor waits for the write.
};

}  // namespace gimpsd::job
