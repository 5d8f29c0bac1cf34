// Writes the log's messages about the queue and the jobs: starts, progress, results, failures and skipped lines.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "daemon/service/scheduling/scheduler.h"

namespace gimpsd::service {

// Logs a warning if the settings ask for weaker proofs than PrimeNet's tests should have.
void warn_of_weak_proofs(const config::Settings& settings);

class JobLog {
 public:
  JobLog(const Setup& setup, Clock clock);

  // Logs each line of worktodo.txt that will not run, once.
  void read(const store::Snapshot& store);
  void held(const store::OpenResults& records) const;
  void undelivered(const store::OpenResults& records) const;

  void started(const Start& start);
  void stopping(const Stop& stop, const primenet::Assignment& assignment) const;
  void progressed(Slot slot, const primenet::Assignment& assignment, const job::Progress& progress);
  void failed(const Start& start, const std::string& why, FailureResponse response) const;
  void finished(size_t device, const primenet::Assignment& assignment, const job::Finished& finished) const;
  void idle();

 private:
  const std::string& label(size_t device) const { return setup_.devices[device].label; }
  void announce_prime(const job::Finished& finished) const;

  const Setup& setup_;
  Clock clock_;
  std::shared_ptr<const primenet::Worktodo> read_ = std::make_shared<primenet::Worktodo>();
  std::set<size_t> reported_lines_;  // the hashes of their texts
  struct Pace {
    Time next;
    Seconds interval{15};
  };
  // When each job's progress is next logged. The interval starts short, while somebody may be watching, and doubles.
  std::map<Slot, Pace> progress_;
  bool idle_ = false;
};

}  // namespace gimpsd::service
