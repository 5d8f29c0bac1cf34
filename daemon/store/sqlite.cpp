#include "daemon/store/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>
#include <zlib.h>

#include <utility>

#include "daemon/common/log.h"

namespace gimpsd::store {
namespace {

// The CRC covers each value's terminating zero byte, so that it also covers the boundaries between values.
std::string checksum(const Sqlite::Row& row) {
  uLong crc = 0;
  for (const std::string& value : row) {
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(value.c_str()), value.size() + 1);
  }
  return std::to_string(crc);
}

}  // namespace

Sqlite::Sqlite(std::string file) : file_(std::move(file)), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open(file_.c_str(), &opened);
  connection_.reset(opened);
  check(status);
  wait_for_locks(std::chrono::seconds(10));
}

void Sqlite::wait_for_locks(std::chrono::milliseconds patience) {
  sqlite3_busy_timeout(connection_.get(), static_cast<int>(patience.count()));
}

void Sqlite::check(int status) {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  const bool has_words = sqlite3_errcode(connection_.get()) == status;
  const std::string message =
      fmt::format("{}: {}", file_, has_words ? sqlite3_errmsg(connection_.get()) : sqlite3_errstr(status));
  if (status == SQLITE_BUSY) throw DatabaseLocked(message);
  // Our SQL is fixed and valid, so SQLITE_ERROR means that a table or a column is missing, which is damage too.
  if (status != SQLITE_CORRUPT && status != SQLITE_NOTADB && status != SQLITE_ERROR) throw DatabaseError(message);
  doubted_ = true;
  throw DatabaseDamaged(message);
}

std::vector<Sqlite::Row> Sqlite::run(const std::string& statement, const Row& values) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), statement.c_str(), -1, &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
  for (int position = 0; const std::string& value : values) {
    check(sqlite3_bind_text64(prepared, ++position, value.data(), value.size(), SQLITE_STATIC, SQLITE_UTF8));
  }
  std::vector<Row> rows;
  int status = SQLITE_OK;
  while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(prepared); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(prepared, column));
      row.emplace_back(text ? text : "", sqlite3_column_bytes(prepared, column));
    }
  }
  check(status);
  return rows;
}

int64_t Sqlite::number(const std::string& query) { return std::stoll(run(query).at(0).at(0)); }

void Sqlite::transaction(const std::function<void()>& changes) {
  // The rollback journal works on network file systems too. EXTRA also syncs its removal, which is the commit.
  run("PRAGMA synchronous = EXTRA");
  run("BEGIN IMMEDIATE");
  try {
    changes();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);  // Some failures have rolled back already.
    throw;
  }
}

Sqlite::Statement Sqlite::putting(std::string_view table, Row row) {
  row.push_back(checksum(row));
  return {fmt::format("INSERT OR REPLACE INTO {} VALUES ({})", table, fmt::join(std::string(row.size(), '?'), ",")),
          std::move(row)};
}

std::vector<Sqlite::Row> Sqlite::get(std::string_view table, std::string_view condition, const Row& values) {
  std::vector<Row> rows;
  for (Row& row : run(fmt::format("SELECT * FROM {} WHERE {} ORDER BY 1", table, condition), values)) {
    const std::string stored = std::move(row.back());
    row.pop_back();
    if (stored == checksum(row)) {
      rows.push_back(std::move(row));
    } else if (const auto [position, is_new] = damage_.insert(fmt::format("row {} of '{}'", row.front(), table));
               is_new) {
      log::error("{}: {} is damaged", file_, *position);
      doubted_ = true;
    }
  }
  return rows;
}

std::vector<std::string> Sqlite::tables() {
  std::vector<std::string> names;
  for (Row& row : run("SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%checksum INTEGER%'"))
    names.push_back(std::move(row[0]));
  return names;
}

size_t Sqlite::check_all() {
  if (run("PRAGMA integrity_check(1)").at(0).at(0) != "ok") check(SQLITE_CORRUPT);
  for (const std::string& table : tables()) get(table);
  doubted_ = false;
  return damage_.size();
}

bool Sqlite::needs_check() const {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return doubted_ || moved != 0;
}

void Sqlite::copy_to(Sqlite& other) {
  other.run("BEGIN EXCLUSIVE");  // Fails early if the file has a reader, which the copy would notice only at its end.
  other.run("COMMIT");
  sqlite3_backup* copy = sqlite3_backup_init(other.connection_.get(), "main", connection_.get(), "main");
  if (copy == nullptr) other.check(sqlite3_errcode(other.connection_.get()));
  const int status = sqlite3_backup_step(copy, -1);
  sqlite3_backup_finish(copy);
  other.check(status);
  other.damage_ = damage_;
}

}  // namespace gimpsd::store
