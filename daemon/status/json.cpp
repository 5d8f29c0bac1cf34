#include "daemon/status/json.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "daemon/common/log.h"
#include "daemon/status/names.h"
#include "primenet/result.h"

namespace gimpsd::status {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json text(std::string_view words) { return log::sanitized(words); }
// Slack takes what stands between angle brackets for a link or a mention, and a message may quote the server.
Json chat_text(std::string words) {
  boost::replace_all(words, "&", "&amp;");
  boost::replace_all(words, "<", "&lt;");
  boost::replace_all(words, ">", "&gt;");
  return text(words);
}

Json text_or_null(std::string_view words) { return words.empty() ? Json() : text(words); }

Json number(std::optional<double> value, int decimals) {
  const double scale = std::pow(10, decimals);
  return value ? Json(std::round(*value * scale) / scale) : Json();
}

template <typename Range, typename Item>
Json array(const Range& items, Json (*convert)(const Item&)) {
  Json all = Json::array();
  for (const Item& item : items) all.push_back(convert(item));
  return all;
}

Json alert_json(const Alert& alert) {
  return {{"kind", name(alert.kind)},       {"severity", name(alert.severity)}, {"device", text_or_null(alert.device)},
          {"message", text(alert.message)}, {"advice", text(alert.advice)},     {"since", alert.since}};
}

Json job_json(const Job& job) {
  return {{"exponent", job.exponent},
          {"worktype", text(job.worktype)},
          {"stage", text(job.stage)},
          {"progress", number(job.progress, 6)},
          {"us_per_iteration", number(job.us_per_iteration, 3)},
          {"eta_seconds", number(job.eta_seconds, 0)},
          {"errors", job.errors},
          {"energy_joules", number(job.energy_joules, 0)}};
}

Json queued_json(const QueuedJob& job) {
  return {{"exponent", job.exponent}, {"worktype", text(job.worktype)}, {"eta_seconds", number(job.eta_seconds, 0)}};
}

Json device_json(const Device& device) {
  return {{"id", text(device.id)},
          {"number", text(device.number)},
          {"name", text(device.name)},
          {"state", name(device.state)},
          {"detail", text_or_null(device.detail)},
          {"finishing", device.finishing},
          {"temperature_celsius", number(device.temperature_celsius, 1)},
          {"power_watts", number(device.power_watts, 1)},
          {"errors", device.errors},
          {"jobs", array(device.jobs, job_json)},
          {"queue", array(device.queue | std::views::take(most_queued), queued_json)},
          {"queue_length", device.queue_length},
          {"queue_seconds", number(device.queue_seconds, 0)}};
}

Json result_json(const Result& result) {
  return {{"exponent", result.exponent},
          {"worktype", text(result.worktype)},
          {"finding", name(result.finding)},
          {"value", result.value.empty() ? Json() : Json(result.value)},  // Not masked: 32 digits are a factor here.
          {"time", result.time},
          {"device", text_or_null(result.device)},
          {"delivery", name(result.delivery)},
          {"detail", text_or_null(result.detail)},
          {"credit_ghz_days", number(result.credit_ghz_days, 4)},
          {"energy_joules", number(result.energy_joules, 0)}};
}

Json primenet_json(const PrimeNet& primenet) {
  return {{"state", name(primenet.state)},
          {"user", text_or_null(primenet.user)},
          {"detail", text_or_null(primenet.detail)},
          {"last_contact", primenet.last_contact ? Json(*primenet.last_contact) : Json()},
          {"results_waiting", primenet.results_waiting},
          {"results_held", primenet.results_held},
          {"proofs_waiting", primenet.proofs_waiting}};
}

Json disk_json(const std::optional<Disk>& disk) {
  return {{"free_bytes", disk ? Json(disk->free_bytes) : Json()},
          {"used_bytes", disk ? Json(disk->used_bytes) : Json()}};
}

}  // namespace

std::string json_of(const Report& report) {
  const Totals& totals = report.totals;
  return dump({{"version", primenet::program_version()},
               {"computer", text(report.computer)},
               {"time", report.time},
               {"uptime_seconds", number(report.uptime_seconds, 1)},
               {"healthy", report.healthy()},
               {"alerts", array(report.alerts, alert_json)},
               {"disk", disk_json(report.disk)},
               {"primenet", primenet_json(report.primenet)},
               {"totals", {{"results", totals.results}, {"credit_ghz_days", number(totals.credit_ghz_days, 4)}}},
               {"devices", array(report.devices, device_json)},
               {"results", array(report.results | std::views::take(most_results), result_json)}});
}

std::string json_of(const History& history, Span span, std::time_t now) {
  const std::time_t step = step_seconds(span);
  const std::time_t steps = span_seconds(span) / step;
  const std::time_t start = (now / step + 1 - steps) * step;
  Json devices = Json::array();
  for (const DeviceHistory& device : history) {
    const auto column = [&](const auto& value_of) {
      Json::array_t values(steps);
      for (const Point& point : device.points) {
        if (point.time >= start && point.time <= now) values[(point.time - start) / step] = value_of(point);
      }
      return values;
    };
    devices.push_back({{"id", text(device.id)},
                       {"busy", column([](const Point& p) { return number(p.busy, 3); })},
                       {"us_per_iteration", column([](const Point& p) { return number(p.us_per_iteration, 2); })},
                       {"temperature_celsius", column([](const Point& p) { return number(p.temperature_celsius, 1); })},
                       {"power_watts", column([](const Point& p) { return number(p.power_watts, 1); })},
                       {"errors", column([](const Point& p) { return Json(p.errors); })}});
  }
  return dump({{"span", name(span)}, {"start", start}, {"step_seconds", step}, {"devices", std::move(devices)}});
}

std::string json_of(const Alert& alert, const std::string& computer) {
  Json json = alert_json(alert);
  json["computer"] = text(computer);
  json["text"] = chat_text(fmt::format("gimpsd on {}: {} — {}", computer, alert.message, alert.advice));
  return dump(json);
}

std::string json_string(std::string_view words) { return dump(text(words)); }

}  // namespace gimpsd::status
