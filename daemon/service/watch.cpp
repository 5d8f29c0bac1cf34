#include "daemon/service/watch.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/log.h"

namespace gimpsd::service {
namespace {

constexpr Seconds reading_lifetime = std::chrono::seconds(30);
constexpr size_t too_many_failed_checks = 5;  // in a day

// Its stage, and its exponent to within a fifth.
std::string load_of(const Run& run) {
  return fmt::format("{}/{:.0f}", run.progress.stage, 4 * std::log2(run.order.assignment.exponent));
}

}  // namespace

std::optional<Seat> Watch::tick(Time now) {
  const Seconds elapsed = now - std::exchange(last_tick_, now);
  for (size_t d = 0; d < cards_.size(); ++d) {
    Card& card = cards_[d];
    if (now - card.sensed > reading_lifetime) card.reading = {};
    const bool excused = scheduler_.off_duty(d) || card.notes.finishing || card.health.in_doubt();
    if (excused && scheduler_.running(d) == 0) card.last_advance = now;
  }

  std::optional<Seat> hung;
  for (auto& [seat, run] : scheduler_.runs()) {
    if (const auto watts = cards_[seat.device].reading.power_watts; watts && run.order.has_job) {
      joules_[run.name] += *watts * elapsed.count() / static_cast<double>(scheduler_.running(seat.device));
    }
    // A long gap between ticks means that the whole process was stopped, which is no fault of a device.
    const Seconds limit(setup_.devices[seat.device].settings.hang_seconds);
    run.silence += std::min(elapsed, limit / 10);
    if (run.silence >= limit) hung = seat;
  }
  return hung;
}

void Watch::progressed(Seat seat, Time now) {
  Run& run = scheduler_.runs().at(seat);
  Card& card = cards_[seat.device];
  run.silence = {};
  if (run.progress.stage != job::stage::tuning) count_errors(run, now);

  if (card.thermostat.easing()) run.speed_watch.look_away();
  if (!run.steady || !counts_squarings(run.progress)) return;
  const Run* other = scheduler_.companion(seat);
  const auto ratio =
      run.speed_watch.observe(load_of(run) + (other ? "+" + load_of(*other) : ""),
                              cost_of(run.progress, run.order.assignment.exponent), card.notes.usual_costs, now);
  if (ratio) inspector_.speed_changed(seat.device, *ratio);
}

// Those that a job has at its first report are from an earlier run, perhaps on another device.
void Watch::count_errors(Run& run, Time now) {
  Card& card = cards_[run.order.device];
  const unsigned errors = run.progress.errors;
  for (unsigned counted = std::exchange(run.errors_counted, errors).value_or(errors); counted < errors; ++counted) {
    ++card.notes.errors;
    card.failed_checks.push_back(now);
    if (card.failed_checks.size() < too_many_failed_checks) continue;
    if (now - card.failed_checks.front() < std::chrono::days(1))
      inspector_.checks_keep_failing(run.order.device, too_many_failed_checks);
    card.failed_checks.pop_front();
  }
}

bool Watch::sensed(size_t device, const sensors::Reading& reading, Time now) {
  Card& card = cards_[device];
  card.reading = reading;
  card.sensed = now;
  const Thermostat before = card.thermostat;
  card.thermostat.sensed(reading.temperature_celsius, setup_.devices[device].settings.max_celsius);
  if (card.thermostat.easing() && !before.easing()) {
    log::warning("{}: easing off at {:.0f} °C", setup_.devices[device].label, *reading.temperature_celsius);
  } else if (before.easing() && !card.thermostat.easing()) {
    log::info("{}: back at full speed", setup_.devices[device].label);
  }
  return card.thermostat.share() != before.share();
}

void Watch::keep_energy_of_begun_jobs(const store::Survey& survey) {
  std::erase_if(joules_,
                [&](const auto& job) { return !scheduler_.claimed(job.first) && !survey.jobs.contains(job.first); });
}

}  // namespace gimpsd::service
