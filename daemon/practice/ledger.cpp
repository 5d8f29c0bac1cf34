#include "daemon/practice/ledger.h"

#include <algorithm>
#include <stdexcept>

#include "daemon/practice/checks.h"

namespace gimpsd::practice {

void Ledger::offer(const std::string& worktodo_line) { tasks.push_back({primenet::parse_assignment(worktodo_line)}); }

void Ledger::offer_test(uint32_t exponent) { tasks.push_back({.assignment = {exponent, primenet::Prp{}}}); }

void Ledger::offer_cert(uint32_t exponent, uint64_t squarings) { tasks.push_back(invented_cert(exponent, squarings)); }

bool Ledger::has(const primenet::Result& result) const {
  return std::ranges::any_of(results, [&](const primenet::Result& old) {
    return old.exponent == result.exponent && old.outcome == result.outcome;
  });
}

void Ledger::record(const primenet::Result& result, const std::string& user) {
  const auto* prp = std::get_if<primenet::PrpResult>(&result.outcome);
  if (prp != nullptr && prp->proof) proofs.push_back({result.exponent, user, prp->proof->md5, prp->res64});
  results.push_back(result);
}

Task* Ledger::task_with(const std::string& aid) {
  const auto found = std::ranges::find(tasks, aid, [](const Task& task) { return task.assignment.aid; });
  return aid.empty() || found == tasks.end() ? nullptr : &*found;
}

Task& Ledger::test_of(uint32_t exponent) {
  for (Task& task : tasks) {
    if (task.assignment.exponent == exponent && !task.is_cert()) return task;
  }
  throw std::out_of_range("the practice server has no test of M" + std::to_string(exponent));
}

}  // namespace gimpsd::practice
