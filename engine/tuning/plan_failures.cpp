#include "engine/tuning/plan_failures.h"

namespace gimpsd::tuning {

constexpr unsigned failures_to_avoid = 2;
constexpr std::time_t memory_seconds = 86'400;

bool PlanFailures::add(const std::string& plan, const std::string& why, std::time_t date) {
  const std::scoped_lock lock(mutex_);
  forget_old(date);
  Record& record = records_[plan];
  record = {record.count + 1, why, date};
  return record.count <= failures_to_avoid;
}

Avoided PlanFailures::avoided(std::time_t date) {
  const std::scoped_lock lock(mutex_);
  forget_old(date);
  Avoided plans;
  for (const auto& [plan, record] : records_) {
    if (record.count >= failures_to_avoid) plans[plan] = record.why;
  }
  return plans;
}

void PlanFailures::clear() {
  const std::scoped_lock lock(mutex_);
  records_.clear();
}

void PlanFailures::forget_old(std::time_t date) {
  std::erase_if(records_, [&](const auto& entry) { return date - entry.second.date >= memory_seconds; });
}

}  // namespace gimpsd::tuning
