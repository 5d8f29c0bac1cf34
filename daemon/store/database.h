// gimpsd.db: the records as tables. Every call may throw DatabaseError, and then has changed nothing.
#pragma once

#include <string>
#include <vector>

#include "daemon/store/records.h"
#include "daemon/store/sqlite.h"

namespace gimpsd::store {

class Database {
 public:
  // Creates the file, or brings an older schema up to date. A newer one is refused.
  explicit Database(std::string file);

  int64_t add(ResultRecord record);  // returns the id that it is given
  void save(const ResultRecord& record);
  std::vector<ResultRecord> open_results();                  // those not yet both filed and delivered, oldest first
  std::vector<primenet::Assignment> finished_assignments();  // of every result there has been

  Account account();
  void save(const Account& account);

  std::vector<DeviceRecord> devices();
  void save(const DeviceRecord& device);
  // The records of the devices that are present, in the same order. A known device keeps its worker. A new one gets the
  // lowest that no present device has, so that a card inherits the queue of the one that it replaces.
  std::vector<DeviceRecord> enroll(const std::vector<std::string>& ids);

  // Differs from the last answer if another process has written since.
  int64_t outside_version();

  Sqlite& sqlite() { return sqlite_; }

 private:
  void migrate();

  Sqlite sqlite_;
};

}  // namespace gimpsd::store
