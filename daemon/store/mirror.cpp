#include "daemon/store/mirror.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <tuple>
#include <utility>

#include "daemon/common/files.h"
#include "daemon/common/log.h"

namespace gimpsd::store {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* in_memory = ":memory:";

template <typename Error>
bool is_a(const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const Error&) {
    return true;
  } catch (const std::exception&) {
    return false;
  }
  return false;
}

}  // namespace

Mirror::Mirror(const fs::path& file, std::function<void(Sqlite&)> migrate) : migrate_(std::move(migrate)) {
  files_.push_back({file});
  if (file != in_memory) files_.push_back({backup_of(file)});
  bring_into_step();
}

void Mirror::open(File& file) {
  file.sqlite.reset();
  if (file.path != in_memory) {
    // The file is created here, since SQLite would make it readable by all. Its journal inherits the permissions.
    if (!fs::exists(file.path)) append_file(file.path, "", Secrecy::secret);
    make_secret(file.path);
  }
  Sqlite opened(file.path);
  migrate_(opened);
  file.damaged_rows = opened.check_all();
  file.sqlite = std::move(opened);
  set_current(file, file.current);
}

// Reads the file's revision. A file that shows damage while in use is reopened and checked in full, and is renamed as
// damaged only if that fails too.
void Mirror::check_file(File& file) {
  file.revision.reset();
  for (int tries = 0; tries < 3 && !file.revision; ++tries) {
    const bool is_fresh = !file.sqlite || file.sqlite->needs_check();
    try {
      try {
        if (is_fresh) open(file);
        file.revision = file.sqlite->number("SELECT coalesce(max(number), 0) FROM revision");
      } catch (const DatabaseDamaged& error) {
        file.failure = std::current_exception();
        if (is_fresh) rename_damaged(file, error.what());
      }
    } catch (const std::runtime_error&) {
      file.failure = std::current_exception();
      if (is_a<NewerDatabase>(file.failure)) throw;
      return;
    }
  }
}

void Mirror::rename_damaged(File& file, const std::string& why) {
  file.sqlite.reset();
  const fs::path kept = fmt::format("{}.damaged-{}", file.path.string(), std::time(nullptr));
  fs::rename(file.path, kept);
  fs::remove(file.path.string() + "-journal");
  log::error("{}. The file is kept as {}", why, kept.filename().string());
  damaged_files_.push_back(kept);
}

// Returns the best file: the one with the highest revision, and then the fewest damaged rows. Every file that is as
// good is marked as current.
Mirror::File& Mirror::choose_source() {
  for (File& file : files_) check_file(file);
  const auto rank = [](const File& file) { return std::tuple(file.revision, SIZE_MAX - file.damaged_rows); };
  File& source = *std::ranges::max_element(files_, {}, rank);
  for (const File& file : files_) {
    // If one file cannot be read and the other is empty or out of date, going on would lose records. So this throws.
    if (file.revision || source.revision.value_or(0) >= std::max<int64_t>(revision_, 1)) continue;
    for (File& any : files_) any.sqlite.reset();
    std::rethrow_exception(file.failure);
  }
  for (File& file : files_) set_current(file, rank(file) == rank(source));
  if (std::exchange(revision_, *source.revision) != *source.revision) ++outside_changes_;
  return source;
}

// Users open the first file with their own tools, so gimpsd waits only briefly for a lock on it.
void Mirror::set_current(File& file, bool current) {
  file.current = current;
  if (file.sqlite && &file == &files_.front()) file.sqlite->wait_for_locks(current ? 250ms : 0ms);
}

void Mirror::copy(File& source, File& target) {
  if (target.current || !target.revision) return;
  try {
    copying_.run([&] { source.sqlite->copy_to(*target.sqlite); });
    target.damaged_rows = source.damaged_rows;
    set_current(target, true);
    log::info("{} is brought up to date from {}", target.path.string(), source.path.filename().string());
  } catch (const DatabaseError&) {
    target.failure = std::current_exception();
  }
}

// If no sound file is left, this fills the new database with the rows that can still be read from the damaged ones.
void Mirror::salvage() {
  const std::vector<fs::path> damaged = std::exchange(damaged_files_, {});
  if (revision_ > 0 || damaged.empty()) return;
  size_t rows = 0;
  transaction([&] {
    for (const fs::path& path : damaged) {
      for (const std::string& table : first_file().tables()) {
        try {
          for (Row& row : Sqlite(path).get(table)) put(table, std::move(row)), ++rows;
        } catch (const DatabaseError&) {  // NOLINT(bugprone-empty-catch): other tables may be whole.
        }
      }
    }
  });
  ++outside_changes_;
  log::error("No sound copy of the database is left. A new one starts with the {} rows that could be read", rows);
}

void Mirror::bring_into_step() {
  File& source = choose_source();
  for (File& target : files_) copy(source, target);
  salvage();
}

void Mirror::repair() {
  bring_into_step();
  for (const File& file : files_) {
    if (!file.current && file.failure && !is_a<DatabaseLocked>(file.failure)) std::rethrow_exception(file.failure);
  }
}

// After a repair that has thrown, a file may count as current and not be open.
Sqlite& Mirror::File::opened() {
  if (!sqlite) throw DatabaseError(fmt::format("{} is not open", path.string()));
  return *sqlite;
}

auto Mirror::read(const auto& query) {
  File& first = files_.front();
  File& second = files_.back();
  try {
    if (first.current) return query(first.opened());
  } catch (const DatabaseError&) {
    if (!second.current) throw;
  }
  return query(second.opened());
}

std::vector<Mirror::Row> Mirror::get(std::string_view table, std::string_view condition, const Row& values) {
  return read([&](Sqlite& sqlite) { return sqlite.get(table, condition, values); });
}

int64_t Mirror::number(const std::string& query) {
  return read([&](Sqlite& sqlite) { return sqlite.number(query); });
}

void Mirror::transaction(const std::function<void()>& changes) {
  if (gathered_) return changes();
  gathered_.emplace();
  try {
    changes();
  } catch (...) {
    gathered_.reset();
    throw;
  }
  apply(*std::exchange(gathered_, std::nullopt));
}

void Mirror::change(Sqlite::Statement statement) {
  transaction([&] { gathered_->push_back(std::move(statement)); });
}

void Mirror::apply(const std::vector<Sqlite::Statement>& statements) {
  if (statements.empty()) return;
  std::vector<File*> failed;
  bool made = false;
  for (File& file : files_) {
    if (!file.current) continue;
    try {
      file.opened().transaction([&] {
        for (const auto& [text, values] : statements) file.sqlite->run(text, values);
        file.sqlite->run("UPDATE revision SET number = number + 1");
      });
      made = true;
    } catch (const DatabaseError&) {
      file.failure = std::current_exception();
      failed.push_back(&file);
    }
  }
  if (!made) std::rethrow_exception(failed.at(0)->failure);
  ++revision_;
  for (File* file : failed) set_current(*file, false);
}

}  // namespace gimpsd::store
