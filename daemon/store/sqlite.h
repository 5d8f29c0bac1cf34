// SQLite as tables of checksummed rows. SQLite keeps a change whole through a crash but does not notice a flipped bit,
// so the last column of every table is the CRC-32 of the others, written and checked here.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;

namespace gimpsd::store {

// The message names the file and the cause.
struct DatabaseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Sqlite {
 public:
  using Row = std::vector<std::string>;

  explicit Sqlite(std::string file);  // or ":memory:"

  // Runs one statement, with a value for each `?`.
  std::vector<Row> run(const std::string& statement, const Row& values = {});
  int64_t number(const std::string& query);                // the one value of its one row
  void transaction(const std::function<void()>& changes);  // Within another, it is part of that one.

  void put(std::string_view table, Row row);  // replaces the row with the same primary key
  // A damaged row is logged and passed over, so that it stops nothing else.
  std::vector<Row> get(std::string_view table, std::string_view condition = "true", const Row& values = {});

  [[noreturn]] void fail(std::string_view why) const;

 private:
  void check(int status) const;

  std::string file_;
  std::set<std::string> damage_;  // that has been logged
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace gimpsd::store
