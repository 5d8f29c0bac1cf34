// Accepts results that arrive as bare JSON lines, as they do at mersenne.ca and through PrimeNet's manual form.
#pragma once

#include <stdexcept>
#include <string>

#include "daemon/practice/checks.h"
#include "daemon/practice/ledger.h"
#include "daemon/practice/result_lines.h"
#include "daemon/practice/terms.h"

namespace gimpsd::practice {

inline constexpr const char* sent_before = "sent before";

// Returns the reason for rejecting the line, or an empty string. Any reason but sent_before is also added to the
// ledger's complaints.
inline std::string take_line(Ledger& ledger, primenet::Site site, const std::string& line, const std::string& user) {
  try {
    const primenet::Result result = checked_result(line);
    if (ledger.has(result)) return sent_before;
    if (primenet::site_of(result.exponent) != site) throw std::invalid_argument("the result is for the other site");
    if (!is_plausible(result)) throw std::invalid_argument("the result is wrong");
    ledger.record(result, user);
    for (Task& task : ledger.tasks) {
      if (task.assignment.aid != result.aid || !belongs_to(result, task.assignment)) continue;
      task.results.push_back(result);
      if (closes(result, task.assignment)) task.state = Task::State::done;
    }
    return "";
  } catch (const std::invalid_argument& error) {
    return ledger.complaints.emplace_back(error.what());
  }
}

}  // namespace gimpsd::practice
