// Translates the service's internal state into the plain data of status::Report.
#include "daemon/service/monitoring/service_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "daemon/common/log.h"
#include "daemon/job/name.h"

namespace gimpsd::service {
namespace {

using status::DeviceState;
using store::Delivery;

std::string worktype_of(const auto& work) { return std::string(worktype(kind_of(work))); }

std::optional<double> if_known(double measure) { return measure > 0 ? std::optional(measure) : std::nullopt; }

std::pair<DeviceState, std::string> state_of(const ServiceView& view, size_t device) {
  const ManagedDevice& card = view.managed[device];
  const Health& health = card.health;
  const bool running = view.scheduler.running(device) > 0;
  if (const auto off = view.scheduler.pause_reason(device)) {
    const char* why = off == Stop::Reason::paused ? "Until `gimpsd resume`" : "For its daily pause";
    return {DeviceState::paused, running ? "Saving a checkpoint" : why};
  }
  if (running) {
    const Run& first = view.scheduler.runs().lower_bound({device})->second;
    if (first.order.self_test && !first.iterating_since) return {DeviceState::testing, ""};
    if (!card.thermostat.throttled())
      return {DeviceState::working, health.quarantined() ? "On trial, since it " + health.trouble() : ""};
    return {DeviceState::throttled, fmt::format("Working {:.0f}% of the time", 100 * card.thermostat.share())};
  }
  const Seconds backoff = health.backoff_until() - view.now;
  const bool backing_off = backoff > Seconds(0);
  if (!backing_off && !health.quarantined()) return {DeviceState::idle, ""};
  return {
      health.quarantined() ? DeviceState::quarantined : DeviceState::backing_off,
      fmt::format("It {}{}", health.trouble(), backing_off ? ". Next try in " + log::duration(backoff.count()) : "")};
}

status::Job job_of(const ServiceView& view, const Run& run, const Forecast& forecast) {
  const primenet::Assignment& work = run.order.assignment;
  status::Job job{.exponent = work.exponent,
                  .worktype = worktype_of(work),
                  .stage = run.progress.stage_name(),
                  .progress = run.progress.fraction,
                  .us_per_iteration = if_known(run.progress.us_per_iteration),
                  .errors = run.progress.errors};
  if (const auto used = view.joules.find(run.name); used != view.joules.end()) job.energy_joules = used->second;
  for (const Forecast::Job& entry : forecast.jobs) {
    if (!entry.claimed) break;
    if (entry.measured && !entry.guessed && entry.device == run.order.device &&
        job::name(*entry.assignment) == run.name)
      job.eta_seconds = entry.ends_in.count();
  }
  return job;
}

std::vector<status::Device> devices_of(const ServiceView& view) {
  const Forecast forecast = view.scheduler.forecast(view.now, Scheduler::Extent::whole);
  std::vector<status::Device> devices;
  for (size_t d = 0; d < view.managed.size(); ++d) {
    const DeviceSetup& setup = view.setup.devices[d];
    const ManagedDevice& card = view.managed[d];
    auto [state, detail] = state_of(view, d);
    devices.push_back({.id = setup.record.id,
                       .number = setup.info.number,
                       .name = setup.info.name,
                       .state = state,
                       .detail = std::move(detail),
                       .finishing = card.notes.finishing,
                       .temperature_celsius = card.reading.temperature_celsius,
                       .power_watts = card.reading.power_watts,
                       .errors = card.notes.errors});
    const Forecast::Queue& queue = forecast.queues[d];
    if (queue.jobs == 0) {
      devices.back().queue_seconds = 0;
    } else if (!queue.guessed && !card.notes.paused) {
      devices.back().queue_seconds = queue.length.count();
    }
  }
  for (const auto& [slot, run] : view.scheduler.runs()) {
    if (run.order.has_job) devices[slot.device].jobs.push_back(job_of(view, run, forecast));
  }
  for (const Forecast::Job& job : forecast.jobs) {
    status::Device& device = devices[job.device];
    if (job.claimed || ++device.queue_length > status::most_queued) continue;
    const bool known = !job.guessed && !view.managed[job.device].notes.paused;
    device.queue.push_back(
        {job.assignment->exponent, worktype_of(*job.assignment), if_known(known ? job.ends_in.count() : 0)});
  }
  return devices;
}

status::Finding finding_of(primenet::Verdict verdict) {
  using enum primenet::Verdict;
  switch (verdict) {
    case composite:
      return status::Finding::composite;
    case probable_prime:
    case prime:
      return status::Finding::prime;
    case factor:
      return status::Finding::factor;
    case no_factor:
      return status::Finding::no_factor;
    case certified:
      return status::Finding::certified;
  }
  __builtin_unreachable();
}

status::Delivery delivery_of(const store::ResultRecord& record, bool online) {
  if (record.delivery >= Delivery::uploaded) return status::Delivery::delivered;
  if (record.is_held())
    return record.delivery == Delivery::held ? status::Delivery::held : status::Delivery::proof_held;
  if (!online) return status::Delivery::offline;
  return record.delivery == Delivery::to_upload ? status::Delivery::proof_waiting : status::Delivery::waiting;
}

status::Result result_of(const store::ResultRecord& record, bool online) {
  const primenet::Result& result = record.result;
  const primenet::Factors factors = factors_found(result);
  return {.exponent = result.exponent,
          .worktype = worktype_of(result),
          .finding = finding_of(summarize(result).verdict),
          .value = factors.empty() ? res64_of(result) : fmt::to_string(fmt::join(factors, ", ")),
          .time = result.time,
          .device = record.notes.device,
          .delivery = delivery_of(record, online),
          .detail = record.detail,
          .credit_ghz_days = record.credit,
          .energy_joules = record.notes.joules};
}

status::PrimeNet primenet_of(const ServiceView& view) {
  using enum status::PrimeNetState;
  status::PrimeNet primenet{
      .state = view.primenet, .user = view.setup.settings.primenet.user, .last_contact = view.outages.last_answer()};
  if (primenet.state == unreachable || primenet.state == refused) primenet.detail = view.outages.last_complaint();
  const store::OpenResults& open = *view.store.open_results;
  primenet.results_held = open.count({Delivery::held, Delivery::proof_held});
  if (!view.setup.settings.online()) return primenet;
  primenet.results_waiting = open.count({Delivery::to_send, Delivery::to_send_without_aid});
  primenet.proofs_waiting = open.count({Delivery::to_upload});
  return primenet;
}

}  // namespace

status::Report report_on(const ServiceView& view) {
  status::Report report{.computer = view.setup.computer.computer,
                        .time = view.date.unix_time,
                        .uptime_seconds = (view.now - view.started).count(),
                        .disk = status::Disk{view.store.survey->free_bytes},
                        .primenet = primenet_of(view),
                        .totals = {view.store.totals.results, view.store.totals.credit},
                        .devices = devices_of(view)};
  for (const auto& [name, files] : view.store.survey->jobs) report.disk->used_bytes += files.residue_bytes;
  for (const store::ResultRecord& record : *view.store.recent_results)
    report.results.push_back(result_of(record, view.setup.settings.online()));
  return report;
}

}  // namespace gimpsd::service
