// gimpsd.db and its backup: the records as tables. Every call may throw DatabaseError, and then has changed nothing.
// A Database is for one thread at a time. Other processes open the same files, and wait for each other's writes.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "daemon/store/mirror.h"
#include "daemon/store/notes.h"
#include "daemon/store/records.h"

namespace gimpsd::store {

// The credit that the server's words on a result name, in GHz-days.
std::optional<double> credit_in(const std::string& detail);

class Database {
 public:
  // Creates the files, or brings an older schema up to date. A newer one is refused.
  explicit Database(const std::filesystem::path& file);

  int64_t add(ResultRecord record);  // returns the id that it is given
  void save(const ResultRecord& record);
  std::vector<ResultRecord> open_results();                  // those not yet both filed and delivered, oldest first
  std::vector<primenet::Assignment> finished_assignments();  // of every result there has been
  std::vector<ResultRecord> recent_results(size_t count);    // the newest first
  void for_each_result(const std::function<void(ResultRecord)>& visit, const std::string& condition = "true");
  // Releases what is held or refused, and says what, a line for each thing. With exponents it releases only theirs, and
  // without them no prime that hold_primes holds. Throws std::invalid_argument if an exponent has nothing to release.
  std::string release_held(const std::vector<uint32_t>& exponents = {});

  // The ids of the results that `gimpsd results --unsent` last printed for that site's form.
  std::set<int64_t> listed_results(primenet::Site site);
  void save_listed_results(primenet::Site site, const std::set<int64_t>& ids);

  std::vector<TrackedLine> tracked_lines();
  void save(const std::vector<TrackedLine>& lines);  // in the place of all others

  Account account();
  void save(const Account& account);

  std::vector<DeviceRecord> devices();
  void save(const DeviceRecord& device);
  // The records of the devices that are present, in the same order. A known device keeps its worker. A new one gets the
  // lowest that no present device has, so that a card inherits the queue of the one that it replaces.
  std::vector<DeviceRecord> enroll(const std::vector<std::string>& ids);
  // Moves a device's record, notes and charts to another id.
  void rename_device(const std::string& from, const std::string& to);

  Notes notes();
  void save(const Notes& notes, const Notes& saved);  // writes what differs

  std::vector<ChartPoint> chart_points();
  void save(const std::vector<ChartPoint>& points);  // and removes those that are a whole span older

  Mirror& files() { return files_; }

 private:
  std::vector<ResultRecord> results(const std::string& condition);

  Mirror files_;
  int64_t last_id_ = 0;  // that add() has given, perhaps in a transaction that has not ended
};

}  // namespace gimpsd::store
