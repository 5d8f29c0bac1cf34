// The jobs that worktodo.txt asks for, by name. Only the lines that an edit has changed are worked out again.
//
// Lines for one job run once. If some have an AID and some none, it runs under an AID, even where the keyed line has
// other steps to take first.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "daemon/service/scheduling/speed.h"
#include "primenet/worktodo.h"

namespace gimpsd::service {

class JobList {
 public:
  using Worktodo = primenet::Worktodo;

  // The first step of a runnable line. It is valid until the next update.
  struct Job {
    std::string name;
    const primenet::Assignment* assignment = nullptr;
    Worktodo::Worker worker;
    Workload workload;
  };
  struct Listing {
    std::vector<const Job*> jobs;    // one of each name: CERTs first, and else in the order of the file
    std::set<Worktodo::Worker> cut;  // the sections that have more
  };

  void update(const Worktodo& worktodo);

  // Every CERT, and the first `depth` other jobs of each section.
  Listing list(size_t depth) const;
  // Null if no line asks for it. Of several lines, it prefers the one with that AID.
  const Job* find(const std::string& name, const std::string& aid = "") const;
  bool contains(const std::string& name) const { return find(name) != nullptr; }

 private:
  struct Named {
    std::vector<const Job*> jobs;
    size_t steps_with_aid = 0;  // of lines with AIDs, whether first or later
    bool allows(const Job& job) const { return steps_with_aid == 0 || !job.assignment->aid.empty(); }
  };
  struct Entry {
    Job job;
    const Named* named = nullptr;
  };
  // What follows from one block of lines.
  struct Part {
    std::shared_ptr<const Worktodo::Lines::Block> block;
    std::vector<Entry> entries;
  };

  Part enter(const std::shared_ptr<const Worktodo::Lines::Block>& block);
  void withdraw(const Part& part);

  std::vector<Part> parts_;
  std::unordered_map<std::string, Named> by_name_;
};

}  // namespace gimpsd::service
