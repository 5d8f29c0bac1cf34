#include "daemon/job/disk_journal.h"

#include <fmt/core.h>

#include <utility>

namespace gimpsd::job {

DiskJournal::DiskJournal(CheckpointFiles checkpoints, ResidueFiles& residues, Meter& meter, Notify notify)
    : checkpoints_(std::move(checkpoints)), residues_(residues), meter_(meter), notify_(std::move(notify)) {}

std::optional<Checkpoint> DiskJournal::load(bool verified, uint64_t at_most) {
  wait();
  return checkpoints_.load(verified, at_most, notify_);
}

void DiskJournal::save(const Checkpoint& checkpoint) {
  wait();
  unsaved_unverified_.reset();
  (checkpoint.verified ? unsaved_verified_ : unsaved_unverified_) = checkpoint;
  in_background([this] { write_checkpoints(); });
}

void DiskJournal::keep(uint64_t point, const mpz_class& x) {
  in_background([this, point, x] {
    residues_.store(point, x);
    write_checkpoints();
  });
}

bool DiskJournal::flush() {
  wait();
  if (unsaved_verified_ || unsaved_unverified_) in_background([this] { write_checkpoints(); });
  wait();
  return !unsaved_verified_ && !unsaved_unverified_;
}

void DiskJournal::write_checkpoints() {
  for (std::optional<Checkpoint>* unsaved : {&unsaved_verified_, &unsaved_unverified_}) {
    if (*unsaved) checkpoints_.save(**unsaved);
    unsaved->reset();
  }
}

void DiskJournal::in_background(std::function<void()> write) {
  wait();
  writing_ = std::async(std::launch::async, [this, write = std::move(write)] {
    try {
      write();
      if (std::exchange(failing_, false)) notify_(Concern::news, "saving works again");
    } catch (const std::filesystem::filesystem_error& error) {
      if (!std::exchange(failing_, true))
        notify_(Concern::alert, fmt::format("cannot save, will keep trying: {}", error.what()));
    }
  });
}

void DiskJournal::wait() {
  if (writing_.valid()) writing_.get();
}

}  // namespace gimpsd::job
