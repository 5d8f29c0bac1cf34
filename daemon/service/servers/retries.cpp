#include "daemon/service/servers/retries.h"

namespace gimpsd::service {
namespace {

constexpr unsigned failures_before_own_backoff = 3;
constexpr Seconds memory = std::chrono::days(2);  // after which a subject that has not come up again is forgotten

}  // namespace

Retries::Retries(const Setup& setup, Clock clock) : setup_(setup), clock_(std::move(clock)), random_(setup.seed) {}

bool Retries::open() {
  const Time now = clock_();
  std::erase_if(subjects_, [&](const auto& subject) { return now > subject.second.until + memory; });
  pending_ = now < all_.until;
  return !pending_;
}

bool Retries::due(const std::string& subject) {
  const auto wait = subjects_.find(subject);
  if (wait == subjects_.end() || clock_() >= wait->second.until) return true;
  pending_ |= wait->second.awaited;
  return false;
}

Seconds Retries::failed(const std::string& subject, std::chrono::seconds retry_after) {
  const Seconds wait = setup_.retry_policy().after_failures(++all_.failures, jitter(), retry_after);
  Wait& own = subjects_[subject];
  own.awaited = true;
  own.until = all_.until = clock_() + wait;
  if (++own.failures >= failures_before_own_backoff)
    own.until += setup_.retry_policy().after_failures(own.failures, jitter());
  pending_ = true;
  return wait;
}

Seconds Retries::failed_for_long(const std::string& subject) {
  const Seconds wait = setup_.retry_policy().after_lasting_failure(jitter());
  const unsigned count = failures(subject) + 1;
  subjects_[subject] = {count, clock_() + wait, count < failures_before_own_backoff};
  pending_ = true;
  return wait;
}

void Retries::succeeded(const std::string& subject) {
  all_ = {};
  if (failures(subject) > 0) subjects_.erase(subject);  // A subject that was just put off keeps its wait.
}

unsigned Retries::failures(const std::string& subject) const {
  const auto wait = subjects_.find(subject);
  return wait == subjects_.end() ? 0 : wait->second.failures;
}

void Retries::put_off(const std::string& subject, Seconds wait) { subjects_[subject] = {0, clock_() + wait}; }

void Retries::resume_all_that_is_put_off() {
  std::erase_if(subjects_, [](const auto& subject) { return subject.second.failures == 0; });
}

}  // namespace gimpsd::service
