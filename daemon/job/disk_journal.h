// Writes a run's checkpoints and residues in the background, so that the device does not wait for the disk. One write
// is under way at a time, which keeps them in order and bounds the memory.
//
// A failed write never stops the run. A checkpoint is tried again, and a residue is recomputed for the proof.
#pragma once

#include <functional>
#include <future>
#include <optional>

#include "daemon/job/checkpoint_files.h"
#include "daemon/job/job_context.h"
#include "daemon/job/meter.h"
#include "daemon/job/residue_files.h"

namespace gimpsd::job {

template <typename State>
class DiskJournalOf final : public JournalOf<State> {
 public:
  // Only a run that has points to keep needs a place for residues.
  DiskJournalOf(CheckpointFilesOf<State> checkpoints, Meter& meter, Notify notify, ResidueFiles* residues = nullptr);

  std::optional<State> load(bool verified, uint64_t at_most) override;
  void save(const State& checkpoint) override;
  void keep(uint64_t point, std::function<mpz_class()>&& x) override;
  void retract() override;
  void discard(uint64_t position) override;
  void reached(uint64_t iteration, unsigned errors) override { meter_.reached(iteration, errors); }

  // Waits for the writes. False if a checkpoint cannot be saved even now.
  [[nodiscard]] bool flush();

 private:
  void in_background(std::function<void()> write);
  void wait();
  void write_checkpoints();

  CheckpointFilesOf<State> checkpoints_;
  ResidueFiles* residues_;
  Meter& meter_;
  Notify notify_;
  // While a write is under way, it alone touches these and the residues.
  std::optional<State> unsaved_verified_;
  std::optional<State> unsaved_unverified_;
  bool failing_ = false;
  std::future<void> writing_;  // Last, since its destructor waits for the write.
};
using DiskJournal = DiskJournalOf<Checkpoint>;

// Calls `run`, and returns its value or passes its stop on only once all that it gave the journal is on disk.
template <typename State, typename Run>
auto run_and_save(JobContext& context, DiskJournalOf<State>& journal, Run run) {
  const auto flush = [&] { context.keep_trying([&] { return journal.flush(); }); };
  try {
    auto end = run();
    flush();
    return end;
  } catch (const Stopped&) {
    flush();
    throw;
  }
}

}  // namespace gimpsd::job
