// gimpsd.db: the records as tables. Every call may throw DatabaseError, and then has changed nothing.
// A Database is for one thread at a time. Other processes open the same file, and wait for each other's writes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/store/notes.h"
#include "daemon/store/records.h"
#include "daemon/store/sqlite.h"

namespace gimpsd::store {

// The credit that the server's words on a result name, in GHz-days.
std::optional<double> credit_in(const std::string& detail);

class Database {
 public:
  // Creates the file, or brings an older schema up to date. A newer one is refused.
  explicit Database(std::string file);

  int64_t add(ResultRecord record);  // returns the id that it is given
  void save(const ResultRecord& record);
  std::vector<ResultRecord> open_results();                  // those not yet both filed and delivered, oldest first
  std::vector<primenet::Assignment> finished_assignments();  // of every result there has been
  std::vector<ResultRecord> recent_results(size_t count);    // the newest first
  Totals totals();
  std::string release_held();  // says what was released, a line for each

  Account account();
  void save(const Account& account);

  std::vector<DeviceRecord> devices();
  void save(const DeviceRecord& device);
  // The records of the devices that are present, in the same order. A known device keeps its worker. A new one gets the
  // lowest that no present device has, so that a card inherits the queue of the one that it replaces.
  std::vector<DeviceRecord> enroll(const std::vector<std::string>& ids);

  Notes notes();
  void save(const Notes& notes, const Notes& saved);  // writes what differs

  std::vector<ChartPoint> chart_points();
  void save(const std::vector<ChartPoint>& points);  // and removes those that are a whole span older

  // Differs from the last answer if another process has written since.
  int64_t outside_version();

  Sqlite& sqlite() { return sqlite_; }

 private:
  void migrate();
  std::vector<ResultRecord> results(const std::string& condition);

  Sqlite sqlite_;
};

}  // namespace gimpsd::store
