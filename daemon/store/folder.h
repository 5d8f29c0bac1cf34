// All that the store does to the state folder, apart from the database. A simulation puts a folder in memory here.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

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
  uint64_t free_bytes = 0;               // on the disk for residues
  std::map<std::string, JobFiles> jobs;  // by name; only those that have files
};

// Any call may throw, and any may be repeated without harm.
class Folder {
 public:
  virtual ~Folder() = default;

  // The same pointer for as long as the content is the same; null if there is no file.
  virtual std::shared_ptr<const primenet::Worktodo> worktodo() = 0;
  virtual void edit_worktodo(const std::function<bool(primenet::Worktodo&)>& change) = 0;  // true: it changed
  virtual void merge_additions() = 0;

  virtual Survey survey(const primenet::Worktodo& worktodo) = 0;
  virtual void save_cert_start(const primenet::Assignment& cert, std::string_view bytes) = 0;
  virtual bool remove_residues(const primenet::Assignment& assignment) = 0;  // false while its job runs

  virtual void append_result(const ResultRecord& record) = 0;  // unless its line is there
  virtual void retire_job(const ResultRecord& record) = 0;     // clears its place in work/
  virtual void retire_proof(const ResultRecord& record) = 0;
};

}  // namespace gimpsd::store
