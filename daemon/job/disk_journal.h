// The journal that writes a run's checkpoints and proof residues to disk. It writes in the background, so that the
// device does not wait. Only one write is under way at a time, which keeps the writes in order and bounds their memory.
//
// A failed write never stops the run. A checkpoint is tried again later, and a missing residue is computed again when
// the proof is built.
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
  // `residues` is needed only by a run that has proof points.
  DiskJournalOf(CheckpointFilesOf<State> checkpoints, Meter& meter, Notify notify, ResidueFiles* residues = nullptr);

  std::optional<State> load(bool verified, uint64_t at_most) override;
  void save(const State& checkpoint) override;
  void keep(uint64_t point, std::function<mpz_class()>&& x) override;
  void retract() override;
  void discard(uint64_t position) override;
  void reached(uint64_t iteration, unsigned errors) override { meter_.reached(iteration, errors); }

  // Waits for the writes, and tries any unsaved checkpoint once more. Returns false if that fails too.
  [[nodiscard]] bool flush();

 private:
  void in_background(std::function<void()> write);
  void wait();
  void write_checkpoints();

  CheckpointFilesOf<State> checkpoints_;
  ResidueFiles* residues_;
  Meter& meter_;
  Notify notify_;
  // While a write is under way, only its thread may use these members and the residue files.
  std::optional<State> unsaved_verified_;
  std::optional<State> unsaved_unverified_;
  bool failing_ = false;
  std::future<void> writing_;  // This comes last, so that its destructor waits for the write before the others go.
};
using DiskJournal = DiskJournalOf<Checkpoint>;

// Calls `run`, and then waits until all that it gave the journal is on disk. It waits also if `run` throws Stopped.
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
