// A set of worktodo lines, for finding duplicates. It recognises a line even if it has since got an AID or lost some of
// its steps.
#pragma once

#include <set>
#include <string>
#include <utility>

#include "daemon/job/name.h"

namespace gimpsd::import_export {

class KnownWork {
 public:
  void add(const primenet::Assignment& line) {
    marks_.emplace(line.exponent, line.aid);
    marks_.emplace(line.exponent, job::last_name(line));
  }

  // The same job under another AID is another assignment.
  bool has(const primenet::Assignment& line) const {
    return marks_.contains({line.exponent, line.aid.empty() ? job::last_name(line) : line.aid});
  }

 private:
  std::set<std::pair<uint32_t, std::string>> marks_;
};

}  // namespace gimpsd::import_export
