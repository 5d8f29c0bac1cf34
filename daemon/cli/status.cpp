// `gimpsd status`: one table for this host, which is asked through its socket, or for several, asked over HTTP.
#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <iterator>
#include <string>
#include <vector>

#include "daemon/cli/commands.h"
#include "daemon/cli/json_line.h"
#include "daemon/cli/running_service.h"
#include "daemon/common/log.h"
#include "daemon/net/http_client.h"

namespace gimpsd::cli {
namespace {

using Row = std::vector<std::string>;

// The output for one or more hosts: the rows of the table, and the lines below it.
struct Summary {
  std::vector<Row> rows;
  std::vector<std::string> notes;
};

std::string words(const Json& text) { return text.is_null() ? "" : log::sanitized(text.get<std::string>()); }

std::string figure(const Json& number, int decimals, std::string_view unit, double scale = 1) {
  return number.is_null() ? "-" : fmt::format("{:.{}f}{}", number.get<double>() * scale, decimals, unit);
}

Row job_cells(const Json& job) {
  const std::string worktype = words(job.at("worktype"));
  const std::string stage = words(job.at("stage"));
  const Json& eta = job.at("eta_seconds");
  return {fmt::format("{} M{}{}", worktype, figure(job.at("exponent"), 0, ""), stage == worktype ? "" : " " + stage),
          figure(job.at("progress"), 1, "%", 100), figure(job.at("us_per_iteration"), 1, ""),
          eta.is_null() ? "-" : log::duration(eta)};
}

// A second job has a row of its own.
void add_device(Summary& summary, const std::string& host, const Json& device) {
  Row row{host,
          words(device.at("number")),
          words(device.at("name")),
          words(device.at("state")) + (device.at("finishing") ? ", finishing" : ""),
          figure(device.at("temperature_celsius"), 0, " C"),
          figure(device.at("power_watts"), 0, " W"),
          figure(device.at("errors"), 0, ""),
          figure(device.at("queue_length"), 0, "")};
  if (device.at("jobs").empty()) summary.rows.push_back(row);
  for (const Json& job : device.at("jobs")) {
    std::ranges::copy(job_cells(job), std::back_inserter(summary.rows.emplace_back(row)));
    std::ranges::fill(row, "");
  }
}

// Throws Json::exception if the reply is not a status.
Summary summarise(const Json& status) {
  Summary summary;
  const std::string host = words(status.at("computer"));
  for (const Json& device : status.at("devices")) add_device(summary, host, device);

  const Json& primenet = status.at("primenet");
  std::string note =
      fmt::format("{}: {}, up {}, PrimeNet {}", host, status.at("healthy") ? "healthy" : "NEEDS ATTENTION",
                  log::duration(status.at("uptime_seconds")), words(primenet.at("state")));
  for (std::string name : {"results_waiting", "results_held", "proofs_waiting"}) {
    const size_t count = primenet.at(name);
    std::ranges::replace(name, '_', ' ');
    if (count > 0) note += fmt::format(", {}: {}", name, count);
  }
  summary.notes.push_back(note);
  for (const Json& alert : status.at("alerts")) {
    summary.notes.push_back(fmt::format("  {}: {}", words(alert.at("severity")), words(alert.at("message"))));
    summary.notes.push_back("    " + words(alert.at("advice")));
  }
  return summary;
}

void print_table(std::vector<Row> rows) {
  rows.insert(rows.begin(),
              {"Host", "Device", "Name", "State", "Temp", "Power", "Errors", "Queued", "Work", "Done", "us/it", "ETA"});
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}", row[i], widths[i] + 2);
    print_line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  print_line("");
}

void print(const std::vector<Json>& hosts) {
  Summary all;
  for (const Json& host : hosts) {
    const Summary summary =
        host.contains("error") ? Summary{.notes = {"NO ANSWER from " + words(host.at("error"))}} : summarise(host);
    std::ranges::copy(summary.rows, std::back_inserter(all.rows));
    std::ranges::copy(summary.notes, std::back_inserter(all.notes));
  }
  if (!all.rows.empty()) print_table(all.rows);
  for (const std::string& note : all.notes) print_line(note);
}

// Accepts the address of the status page or of the API, or a bare host name, to which it adds the default port.
std::string api_address(std::string given) {
  if (given.find("://") == std::string::npos) {
    given = "http://" + given + (given.ends_with(']') || given.find_first_of(":/") == std::string::npos ? ":8719" : "");
  }
  const std::string route = "api/v1/status";
  return given.ends_with(route) ? given : given + (given.ends_with('/') ? "" : "/") + route;
}

Json status_in(const net::HttpOutcome& outcome, const net::Url& url) {
  if (!outcome.failure.empty()) return {{"error", outcome.failure}};
  if (outcome.response.status != 200) return {{"error", url.authority + ": " + outcome.trouble()}};
  try {
    Json status = Json::parse(outcome.response.body);
    summarise(status);
    return status;
  } catch (const Json::exception&) {
    return {{"error", url.authority + ": the reply is not a status of gimpsd"}};
  }
}

// Asks all hosts at once, so that the timeouts of those that are down do not add up.
std::vector<Json> ask_hosts(const std::vector<std::string>& urls) {
  std::vector<Json> hosts(urls.size());
  boost::asio::io_context loop;
  const auto http = net::make_http_client(loop, net::Proxies::from_environment(), std::chrono::seconds(10));
  for (size_t i = 0; i < urls.size(); ++i) {
    const std::string address = api_address(urls[i]);
    http->fetch({.url = address}, {}, [&host = hosts[i], url = net::Url::parse(address)](const auto& outcome) {
      host = status_in(outcome, url);
      host["url"] = url.text();
    });
  }
  loop.run();
  return hosts;
}

}  // namespace

Exit show_status(const CommonOptions& common, const std::vector<std::string>& urls) {
  if (urls.empty()) {
    const Json status = Json::parse(text_of(ask_service(common, {.verb = control::Verb::status}), common));
    common.json ? print_json(status) : print(std::vector<Json>(1, status));
    return Exit::done;
  }
  const std::vector<Json> hosts = ask_hosts(urls);
  common.json ? print_json(hosts) : print(hosts);
  return std::ranges::any_of(hosts, [](const Json& host) { return host.contains("error"); }) ? Exit::failed
                                                                                             : Exit::done;
}

}  // namespace gimpsd::cli
