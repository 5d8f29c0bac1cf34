// One SQLite file as tables of checksummed rows. SQLite keeps a change whole through a crash but does not notice a
// flipped bit, so the last column of a table is the CRC-32 of the others, written and checked here.
#pragma once

#include <chrono>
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

// Another program has a lock on the file.
struct DatabaseLocked : DatabaseError {
  using DatabaseError::DatabaseError;
};

// The file is no database, or its structure is broken.
struct DatabaseDamaged : DatabaseError {
  using DatabaseError::DatabaseError;
};

class Sqlite {
 public:
  using Row = std::vector<std::string>;
  struct Statement {
    std::string text;
    Row values;  // one for each `?`
  };

  explicit Sqlite(std::string file);  // or ":memory:"

  const std::string& file() const { return file_; }
  void wait_for_locks(std::chrono::milliseconds patience);

  std::vector<Row> run(const std::string& statement, const Row& values = {});
  int64_t number(const std::string& query);  // the one value of its one row
  void transaction(const std::function<void()>& changes);

  // Returns a statement that inserts the row with its checksum, replacing any row with the same primary key.
  static Statement putting(std::string_view table, Row row);
  // Returns the matching rows. A damaged row is logged and skipped, so that the others remain usable.
  std::vector<Row> get(std::string_view table, std::string_view condition = "true", const Row& values = {});
  std::vector<std::string> tables();  // that have checksums

  // Reads the whole file, and returns how many rows are damaged. Throws DatabaseDamaged if its structure is broken.
  size_t check_all();
  // Whether the file has shown new damage since check_all(), or has been deleted or replaced.
  bool needs_check() const;

  // Makes the other file a copy of this one, in one transaction.
  void copy_to(Sqlite& other);

 private:
  void check(int status);

  std::string file_;
  std::set<std::string> damage_;  // that has been logged
  bool doubted_ = false;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace gimpsd::store
