#include "daemon/store/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>
#include <zlib.h>

#include <utility>

#include "daemon/log.h"

namespace gimpsd::store {
namespace {

constexpr int busy_milliseconds = 10'000;  // for a command that writes beside the service

// Each value counts with the zero byte that ends it.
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
  sqlite3_busy_timeout(opened, busy_milliseconds);
  // The rollback journal works on network file systems too. EXTRA also syncs its removal, which is the commit.
  run("PRAGMA synchronous = EXTRA");
}

void Sqlite::fail(std::string_view why) const { throw DatabaseError(fmt::format("{}: {}", file_, why)); }

void Sqlite::check(int status) const {
  if (status != SQLITE_OK && status != SQLITE_DONE) fail(sqlite3_errmsg(connection_.get()));
}

std::vector<Sqlite::Row> Sqlite::run(const std::string& statement, const Row& values) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), statement.c_str(), -1, &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
  for (int place = 0; const std::string& value : values) {
    check(sqlite3_bind_text64(prepared, ++place, value.data(), value.size(), SQLITE_STATIC, SQLITE_UTF8));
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
  if (sqlite3_get_autocommit(connection_.get()) == 0) return changes();
  run("BEGIN IMMEDIATE");
  try {
    changes();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);  // Some failures have done so already.
    throw;
  }
}

void Sqlite::put(std::string_view table, Row row) {
  row.push_back(checksum(row));
  run(fmt::format("INSERT OR REPLACE INTO {} VALUES ({})", table, fmt::join(std::string(row.size(), '?'), ",")), row);
}

std::vector<Sqlite::Row> Sqlite::get(std::string_view table, std::string_view condition, const Row& values) {
  std::vector<Row> rows;
  for (Row& row : run(fmt::format("SELECT * FROM {} WHERE {} ORDER BY 1", table, condition), values)) {
    const std::string stored = std::move(row.back());
    row.pop_back();
    if (stored == checksum(row)) {
      rows.push_back(std::move(row));
    } else if (const auto [place, is_new] = damage_.insert(fmt::format("row {} of '{}'", row.front(), table)); is_new) {
      log::error("{}: {} is damaged, and is passed over", file_, *place);
    }
  }
  return rows;
}

}  // namespace gimpsd::store
