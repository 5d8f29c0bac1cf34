// Keeps the database in two files, so that losing one loses neither results nor the PrimeNet identity.
//
// Every change is made in both files, and raises a revision number in each. A file that cannot take a change, because
// it is deleted, damaged or locked by a reader, falls behind while the other carries on. repair() then copies the file
// with the higher revision over it. A crash between the two commits is repaired in the same way.
#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "daemon/store/slow_retry.h"
#include "daemon/store/sqlite.h"

namespace gimpsd::store {

// A file was written by a later version of gimpsd. It is neither used nor overwritten.
struct NewerDatabase : DatabaseError {
  using DatabaseError::DatabaseError;
};

class Mirror {
 public:
  using Row = Sqlite::Row;

  // The second file is named after the first, and ":memory:" has none. `migrate` brings a file that has just been
  // opened to the present schema, which must have the table `revision`. Throws if neither file can be used.
  Mirror(const std::filesystem::path& file, std::function<void(Sqlite&)> migrate);

  static std::filesystem::path backup_of(std::filesystem::path file) { return file.replace_extension(".backup"); }

  std::vector<Row> get(std::string_view table, std::string_view condition = "true", const Row& values = {});
  int64_t number(const std::string& query);

  // The changes are collected and applied at the end, so a read inside the transaction sees none of them. A nested
  // transaction is part of the outer one.
  void transaction(const std::function<void()>& changes);
  void change(Sqlite::Statement statement);
  void put(std::string_view table, Row row) { change(Sqlite::putting(table, std::move(row))); }

  // Brings both files up to date, which is quick if they already are. Throws if a file stays behind for any reason
  // other than a lock.
  void repair();
  // A counter that changes whenever repair() finds that another process has written to the database.
  int64_t outside_version() const { return outside_changes_; }

  Sqlite& first_file() { return files_.front().opened(); }

 private:
  struct File {
    std::filesystem::path path;
    std::optional<Sqlite> sqlite;
    std::optional<int64_t> revision;  // none if it cannot be read
    size_t damaged_rows = 0;
    bool current = true;
    std::exception_ptr failure;

    Sqlite& opened();
  };

  void bring_into_step();
  void open(File& file);
  void check_file(File& file);
  void rename_damaged(File& file, const std::string& why);
  File& choose_source();
  void copy(File& source, File& target);
  void salvage();
  void apply(const std::vector<Sqlite::Statement>& statements);
  void set_current(File& file, bool current);
  auto read(const auto& query);

  std::function<void(Sqlite&)> migrate_;
  std::vector<File> files_;
  std::vector<std::filesystem::path> damaged_files_;  // since the last repair
  std::optional<std::vector<Sqlite::Statement>> gathered_;
  int64_t revision_ = 0;
  int64_t outside_changes_ = 0;
  SlowRetry copying_;
};

}  // namespace gimpsd::store
