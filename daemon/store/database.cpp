#include "daemon/store/database.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include "daemon/store/cells.h"
#include "primenet/server_text.h"

namespace gimpsd::store {
namespace {

// Entry n takes the schema from version n to n + 1. An entry that has been released never changes.
std::vector<std::vector<std::string>> migrations() {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma)
  return {
      {"CREATE TABLE results (id INTEGER PRIMARY KEY, assignment TEXT, line TEXT, filing TEXT, delivery TEXT,"
       " detail TEXT, checksum INTEGER)",
       "CREATE INDEX open_results ON results (id) WHERE filing != 'filed' OR delivery != 'delivered'",
       "CREATE TABLE account (name TEXT PRIMARY KEY, value TEXT, checksum INTEGER)",
       "CREATE TABLE devices (id TEXT PRIMARY KEY, worker INTEGER, cost TEXT, checksum INTEGER)"},
      {"CREATE TABLE reporters (id INTEGER PRIMARY KEY, user TEXT, checksum INTEGER)"},
      {"CREATE TABLE result_notes (id INTEGER PRIMARY KEY, device TEXT, joules TEXT, credit TEXT, checksum INTEGER)",
       "CREATE TABLE device_notes (id TEXT PRIMARY KEY, driver TEXT, tested TEXT, crashes INTEGER, hangs INTEGER,"
       " rests_until INTEGER, errors INTEGER, paused TEXT, finishing TEXT, usual_costs TEXT, checksum INTEGER)",
       "CREATE TABLE energy (job TEXT PRIMARY KEY, joules TEXT, checksum INTEGER)",
       "CREATE TABLE alerts (subject TEXT PRIMARY KEY, kind TEXT, severity TEXT, device TEXT, message TEXT,"
       " advice TEXT, since INTEGER, stands TEXT, until INTEGER, owed TEXT, checksum INTEGER)",
       "CREATE TABLE charts (span TEXT, time INTEGER, device TEXT, busy TEXT, us_per_iteration TEXT, celsius TEXT,"
       " watts TEXT, errors INTEGER, checksum INTEGER, PRIMARY KEY (span, time, device))"},
  };
  // NOLINTEND(bugprone-suspicious-missing-comma)
}

// In the order of the enumerations.
constexpr std::array filing_names{"committed", "appended", "filed"};
constexpr std::array delivery_names{"to_send",  "to_send_without_key", "held", "to_upload", "proof_held", "uploaded",
                                    "delivered"};

}  // namespace

std::optional<double> credit_in(const std::string& detail) {
  constexpr std::string_view lead = "CPU credit is ";
  const size_t place = detail.find(lead);
  return place == std::string::npos ? std::nullopt : from_cell(std::string_view(detail).substr(place + lead.size()));
}

Database::Database(std::string file) : sqlite_(std::move(file)) { migrate(); }

void Database::migrate() {
  const auto steps = migrations();
  if (sqlite_.number("PRAGMA user_version") == std::ssize(steps)) return;  // without waiting to write
  sqlite_.transaction([&] {
    const int64_t found = sqlite_.number("PRAGMA user_version");
    if (found < 0 || found > std::ssize(steps)) {
      sqlite_.fail(fmt::format("its schema {} is from a newer gimpsd; this one knows up to {}", found, steps.size()));
    }
    for (int64_t version = found; version < std::ssize(steps); ++version) {
      for (const std::string& statement : steps[version]) sqlite_.run(statement);
      sqlite_.run(fmt::format("PRAGMA user_version = {}", version + 1));
    }
  });
}

int64_t Database::add(ResultRecord record) {
  record.id = sqlite_.number("SELECT coalesce(max(id), 0) + 1 FROM results");
  save(record);
  return record.id;
}

void Database::save(const ResultRecord& record) {
  const std::string id = std::to_string(record.id);
  sqlite_.transaction([&] {
    if (!record.reporter.empty()) sqlite_.put("reporters", {id, record.reporter});
    sqlite_.put("result_notes", {id, record.notes.device, to_cell(record.notes.joules), to_cell(record.credit)});
    sqlite_.put("results", {id, primenet::to_line(record.assignment), record.line,
                            filing_names.at(static_cast<size_t>(record.filing)),
                            delivery_names.at(static_cast<size_t>(record.delivery)), record.detail});
  });
}

std::vector<ResultRecord> Database::results(const std::string& condition) {
  std::vector<ResultRecord> records;
  for (const Sqlite::Row& row : sqlite_.get("results", condition)) {
    ResultRecord record{.id = std::stoll(row[0]),
                        .assignment = primenet::parse_assignment(row[1]),
                        .line = row[2],
                        .filing = from_name<Filing>(filing_names, row[3]),
                        .delivery = from_name<Delivery>(delivery_names, row[4]),
                        .detail = row[5],
                        .result = primenet::parse_result(row[2]),
                        .credit = credit_in(row[5])};
    for (const Sqlite::Row& reporter : sqlite_.get("reporters", "id = ?", {row[0]})) record.reporter = reporter[1];
    for (const Sqlite::Row& noted : sqlite_.get("result_notes", "id = ?", {row[0]})) {
      record.notes = {noted[1], from_cell(noted[2])};
      record.credit = from_cell(noted[3]);
    }
    records.push_back(std::move(record));
  }
  return records;
}

std::vector<ResultRecord> Database::open_results() { return results("filing != 'filed' OR delivery != 'delivered'"); }

std::vector<ResultRecord> Database::recent_results(size_t count) {
  auto records = results(fmt::format("id IN (SELECT id FROM results ORDER BY id DESC LIMIT {})", count));
  std::ranges::reverse(records);
  return records;
}

// A result from before schema 3 has its credit only in the server's words.
Totals Database::totals() {
  std::map<std::string, double> credits;
  for (const Sqlite::Row& row : sqlite_.get("results")) credits[row[0]] = credit_in(row[5]).value_or(0);
  for (const Sqlite::Row& row : sqlite_.get("result_notes")) credits[row[0]] = from_cell(row[3]).value_or(0);
  Totals totals{.results = credits.size()};
  for (const auto& [id, credit] : credits) totals.credit += credit;
  return totals;
}

std::string Database::release_held() {
  std::vector<std::string> lines;
  for (ResultRecord& record : open_results()) {
    if (!record.is_held()) continue;
    lines.push_back(fmt::format("Released the {} of the {}", record.held_part(), describe(record.assignment)));
    record.delivery = record.delivery == Delivery::proof_held ? Delivery::to_upload : Delivery::to_send;
    save(record);
  }
  return lines.empty() ? "Nothing is held" : fmt::to_string(fmt::join(lines, "\n"));
}

std::vector<primenet::Assignment> Database::finished_assignments() {
  std::vector<primenet::Assignment> assignments;
  for (const Sqlite::Row& row : sqlite_.get("results")) {
    primenet::Assignment assignment = primenet::parse_assignment(row[1]);
    if (!what_remains(assignment, primenet::parse_result(row[2]))) assignments.push_back(std::move(assignment));
  }
  return assignments;
}

Account Database::account() {
  std::map<std::string, std::string> values;
  for (const Sqlite::Row& row : sqlite_.get("account")) values[row[0]] = row[1];
  return {.guid = values["guid"],
          .former_guid = values["former_guid"],
          .hardware_guid = values["hardware_guid"],
          .user = values["user"],
          .machine = values["machine"],
          .to_recover = from_words<unsigned>(values["to_recover"]),
          .recover_all = values["recover_all"] == "true",
          .to_return = from_words<std::string>(values["to_return"]),
          .options_revision = primenet::to_number<unsigned>(values["options_revision"]).value_or(0),
          .proof_power = primenet::to_number<unsigned>(values["proof_power"]).value_or(0)};
}

void Database::save(const Account& account) {
  sqlite_.transaction([&] {
    sqlite_.put("account", {"guid", account.guid});
    sqlite_.put("account", {"former_guid", account.former_guid});
    sqlite_.put("account", {"hardware_guid", account.hardware_guid});
    sqlite_.put("account", {"user", account.user});
    sqlite_.put("account", {"machine", account.machine});
    sqlite_.put("account", {"to_recover", fmt::to_string(fmt::join(account.to_recover, " "))});
    sqlite_.put("account", {"recover_all", fmt::to_string(account.recover_all)});
    sqlite_.put("account", {"to_return", fmt::to_string(fmt::join(account.to_return, " "))});
    sqlite_.put("account", {"options_revision", std::to_string(account.options_revision)});
    sqlite_.put("account", {"proof_power", std::to_string(account.proof_power)});
  });
}

std::vector<DeviceRecord> Database::devices() {
  std::vector<DeviceRecord> devices;
  for (const Sqlite::Row& row : sqlite_.get("devices")) {
    devices.push_back({row[0], static_cast<unsigned>(std::stoul(row[1])), std::stod(row[2])});
  }
  return devices;
}

void Database::save(const DeviceRecord& device) {
  sqlite_.put("devices", {device.id, std::to_string(device.worker), fmt::to_string(device.cost)});
}

std::vector<DeviceRecord> Database::enroll(const std::vector<std::string>& ids) {
  std::map<std::string, DeviceRecord> present;
  std::set<unsigned> taken;
  for (const DeviceRecord& device : devices()) {
    if (std::ranges::find(ids, device.id) == ids.end()) continue;
    present[device.id] = device;
    taken.insert(device.worker);
  }
  std::vector<DeviceRecord> records;
  sqlite_.transaction([&] {
    unsigned worker = 0;
    for (const std::string& id : ids) {
      if (!present.contains(id)) {
        while (!taken.insert(worker).second) ++worker;
        sqlite_.run("DELETE FROM devices WHERE worker = ?", {std::to_string(worker)});
        save(present[id] = {id, worker});
      }
      records.push_back(present[id]);
    }
  });
  return records;
}

int64_t Database::outside_version() { return sqlite_.number("PRAGMA data_version"); }

}  // namespace gimpsd::store
