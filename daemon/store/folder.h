// The interface through which the store uses the state folder, apart from the database. StateFolder implements it on
// disk, and the simulation in the tests implements it in memory.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/store/records.h"
#include "primenet/worktodo.h"

namespace gimpsd::store {

// What a job has on disk.
struct JobFiles {
  double fraction = 0;  // of the work that is saved
  uint64_t residue_bytes = 0;
  bool has_cert_start = false;
};

struct Survey {
  uint64_t free_bytes = 0;               // on the disk that holds the proof residues
  std::map<std::string, JobFiles> jobs;  // by name; only those that have files
};

// Any call may throw, and any may be repeated without harm.
class Folder {
 public:
  virtual ~Folder() = default;

  // Returns the same pointer for as long as the content is the same, and null if there is no file.
  virtual std::shared_ptr<const primenet::Worktodo> worktodo() = 0;
  // `change` returns whether it has changed anything.
  virtual void edit_worktodo(const std::function<bool(primenet::Worktodo&)>& change) = 0;
  // Merges worktodo.add into worktodo.txt. `before_saving` is shown the lines that are new.
  virtual void merge_additions(
      const std::function<void(const std::vector<primenet::Worktodo::Line>&)>& before_saving) = 0;

  virtual Survey survey(const primenet::Worktodo& worktodo) = 0;
  virtual void save_cert_start(const primenet::Assignment& cert, std::string_view bytes) = 0;
  virtual bool remove_residues(const primenet::Assignment& assignment) = 0;  // false while its job runs
  // Removes the proof residues of jobs that have no line, and whose files have not changed for a month.
  virtual void remove_abandoned_residues(const primenet::Worktodo& worktodo) = 0;
  // Reserves disk space, if it can, until it is called with 0. The service releases the space when it stops, so that
  // the jobs can save their checkpoints even on a full disk.
  virtual void reserve(uint64_t bytes) = 0;

  virtual void append_result(const ResultRecord& record) = 0;  // unless its line is there
  virtual void retire_job(const ResultRecord& record) = 0;     // removes the job's folder from work/

  // As in proof_files.h.
  virtual bool protect_proof(const ResultRecord& record) = 0;
  virtual bool repair_proof(const ResultRecord& record) = 0;
  virtual void retire_proof(const ResultRecord& record) = 0;
};

}  // namespace gimpsd::store
