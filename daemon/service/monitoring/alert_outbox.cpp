#include "daemon/service/monitoring/alert_outbox.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/common/log.h"

namespace gimpsd::service {
namespace {

constexpr std::time_t memory_seconds = 86'400;

}  // namespace

AlertOutbox::AlertOutbox(const Setup& setup, Pages& pages, Messenger messenger, Clock clock, Calendar calendar,
                         std::function<void()> wake)
    : setup_(setup),
      pages_(pages),
      messenger_(std::move(messenger)),
      clock_(std::move(clock)),
      calendar_(std::move(calendar)),
      wake_(std::move(wake)) {}

void AlertOutbox::raise(const std::string& subject, status::Alert alert, Seconds lasts) {
  const std::time_t now = calendar_().unix_time;
  const auto [page, is_new] = pages_.try_emplace(subject);
  store::AlertNote& note = page->second;
  if (is_new) {
    for (const alerts::Channel channel : alerts::configured_channels(setup_.settings.alerts))
      note.owed.emplace(name(channel));
  }
  alert.message = log::harmless(alert.message);
  alert.since = note.stands ? note.alert.since : now;
  if (!std::exchange(note.stands, true)) {
    log::write(alert.severity == status::Severity::critical ? log::Level::error : log::Level::warning,
               fmt::format("Alert: {}. {}", alert.message, alert.advice));
  }
  note.alert = std::move(alert);
  if (lasts > Seconds(0)) note.until = now + std::lround(lasts.count());
  raised_.insert(subject);
}

void AlertOutbox::sweep() {
  const std::time_t now = calendar_().unix_time;
  for (const auto& [subject, note] : pages_) {
    if (now >= note.until && !raised_.contains(subject)) withdraw(subject);
  }
  std::erase_if(pages_,
                [&](const auto& page) { return !page.second.stands && now > page.second.until + memory_seconds; });
  raised_.clear();
}

void AlertOutbox::withdraw(const std::string& subject) {
  const auto page = pages_.find(subject);
  if (page == pages_.end() || !std::exchange(page->second.stands, false)) return;
  page->second.until = calendar_().unix_time;
  log::info("Alert ended: {}", page->second.alert.message);
}

void AlertOutbox::send_next() {
  for (const alerts::Channel channel : alerts::configured_channels(setup_.settings.alerts)) send_next(channel);
}

// The subjects take turns, so that one which a channel always refuses holds up no other.
void AlertOutbox::send_next(alerts::Channel channel) {
  Line& line = lines_.at(static_cast<size_t>(channel));
  if (line.busy || clock_() < line.next_try) return;
  const std::string channel_name(name(channel));
  const auto is_owed = [&](const auto& page) { return page.second.owed.contains(channel_name); };
  auto page = std::find_if(pages_.upper_bound(line.last_subject), pages_.end(), is_owed);
  if (page == pages_.end()) page = std::ranges::find_if(pages_, is_owed);
  if (page == pages_.end()) return;

  line.busy = true;
  line.last_subject = page->first;
  messenger_(channel, page->second.alert, [this, &line, channel_name](const std::string& failure) {
    line.busy = false;
    if (failure.empty()) {
      line.failures = 0;
      if (pages_.contains(line.last_subject)) pages_[line.last_subject].owed.erase(channel_name);
    } else {
      const Seconds wait = setup_.wait_after(++line.failures);
      line.next_try = clock_() + wait;
      log::warning("Cannot pass an alert to the {}: {}. Next try in {}", channel_name, failure,
                   log::duration(wait.count()));
    }
    wake_();
  });
}

std::vector<status::Alert> AlertOutbox::standing() const {
  std::vector<status::Alert> found;
  for (const auto& [subject, note] : pages_) {
    if (note.stands) found.push_back(note.alert);
  }
  std::ranges::stable_sort(found, std::greater(), &status::Alert::severity);
  return found;
}

}  // namespace gimpsd::service
