#include "daemon/store/database.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <sstream>

#include "primenet/server_text.h"

namespace gimpsd::store {
namespace {

// Entry n takes the schema from version n to n + 1. An entry that has been released never changes.
std::vector<std::vector<std::string>> migrations() {
  return {
      {"CREATE TABLE results (id INTEGER PRIMARY KEY, assignment TEXT, line TEXT, filing TEXT, delivery TEXT,"
       " detail TEXT, checksum INTEGER)",
       "CREATE INDEX open_results ON results (id) WHERE filing != 'filed' OR delivery != 'delivered'",
       "CREATE TABLE account (name TEXT PRIMARY KEY, value TEXT, checksum INTEGER)",
       "CREATE TABLE devices (id TEXT PRIMARY KEY, worker INTEGER, cost TEXT, checksum INTEGER)"},
      {"CREATE TABLE reporters (id INTEGER PRIMARY KEY, user TEXT, checksum INTEGER)"},
  };
}

// In the order of the enumerations.
constexpr std::array filing_names{"committed", "appended", "filed"};
constexpr std::array delivery_names{"to_send",  "to_send_without_key", "held", "to_upload", "proof_held", "uploaded",
                                    "delivered"};

template <typename Enum>
Enum from_name(const auto& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

template <typename Item>
std::set<Item> from_words(const std::string& words) {
  std::istringstream stream(words);
  return {std::istream_iterator<Item>(stream), {}};
}

}  // namespace

Database::Database(std::string file) : sqlite_(std::move(file)) { migrate(); }

void Database::migrate() {
  const auto steps = migrations();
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
  if (!record.reporter.empty()) sqlite_.put("reporters", {std::to_string(record.id), record.reporter});
  sqlite_.put("results", {std::to_string(record.id), primenet::to_line(record.assignment), record.line,
                          filing_names.at(static_cast<size_t>(record.filing)),
                          delivery_names.at(static_cast<size_t>(record.delivery)), record.detail});
}

std::vector<ResultRecord> Database::open_results() {
  std::vector<ResultRecord> records;
  for (const Sqlite::Row& row : sqlite_.get("results", "filing != 'filed' OR delivery != 'delivered'")) {
    const auto reporter = sqlite_.get("reporters", "id = " + row[0]);
    records.push_back({.id = std::stoll(row[0]),
                       .assignment = primenet::parse_assignment(row[1]),
                       .line = row[2],
                       .filing = from_name<Filing>(filing_names, row[3]),
                       .delivery = from_name<Delivery>(delivery_names, row[4]),
                       .detail = row[5],
                       .result = primenet::parse_result(row[2]),
                       .reporter = reporter.empty() ? "" : reporter[0][1]});
  }
  return records;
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
