// The lines of worktodo.txt that the service remembers. An editor that saves an older copy, or a slip that empties the
// file, must not abandon days of work, so a begun line that vanishes is put back. One that is commented out is not.
#pragma once

#include <vector>

#include "daemon/store/records.h"
#include "primenet/worktodo.h"

namespace gimpsd::store {

// Whether the first steps of two lines are one job, and whether the lines are for the same work in the end.
bool same_job(const primenet::Assignment& a, const primenet::Assignment& b);
bool same_work(const primenet::Assignment& a, const primenet::Assignment& b);

// The lines whose first step is the job of that name.
primenet::Worktodo::Choice lines_of_job(const std::string& name);
// The lines that a result advances. One for the same job under another AID needs a result of its own.
primenet::Worktodo::Choice lines_done_by(const ResultRecord& record);

class TrackedLines {
 public:
  using Worktodo = primenet::Worktodo;

  explicit TrackedLines(std::vector<TrackedLine> lines) : lines_(std::move(lines)) {}

  const std::vector<TrackedLine>& all() const { return lines_; }
  bool is_saved() const { return saved_; }
  void mark_saved() { saved_ = true; }

  void set_begun(const Worktodo::Line& line, bool begun);
  void allow_again(const Worktodo::Line& line);
  bool may_run_again(const primenet::Assignment& work) const;

  void forget(const Worktodo::Choice& chosen);
  void advance(const ResultRecord& record);
  void replace_aid(const std::string& aid, const std::string& replacement);

  // Takes over what the user has changed in these lines, and returns the begun ones that have vanished.
  std::vector<Worktodo::Line> follow(const Worktodo& worktodo);

 private:
  TrackedLine& entry_for(const Worktodo::Line& line);
  // Calls `change` for each line. It returns false to have the line forgotten.
  void edit(const std::function<bool(TrackedLine&)>& change);

  std::vector<TrackedLine> lines_;
  bool saved_ = true;
};

}  // namespace gimpsd::store
