#include "daemon/store/worktodo_file.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <chrono>
#include <fstream>
#include <thread>
#include <utility>

#include "daemon/files.h"

namespace gimpsd::store {
namespace fs = std::filesystem;
using primenet::BadWorktodo;
using primenet::Worktodo;

Worktodo read_worktodo(const fs::path& file) {
  try {
    Worktodo::check_size(fs::file_size(file));
    return Worktodo(read_file(file));
  } catch (const BadWorktodo& bad) {
    throw BadWorktodo(fmt::format("{}: {}", file.string(), bad.what()));
  }
}

WorktodoFile::Stamp WorktodoFile::stamp() const {
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0 && errno != ENOENT) {
    throw fs::filesystem_error("cannot read", path_, std::error_code(errno, std::generic_category()));
  }
  return {status.st_ino, status.st_size, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

// While an editor saves, the file may be missing or hold half a line, which could name another exponent.
WorktodoFile::Stamp WorktodoFile::stamp_at_rest() const {
  Stamp now = stamp();
  for (int patience = 20; patience > 0; --patience) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (const Stamp before = std::exchange(now, stamp()); before == now) break;
  }
  return now;
}

std::shared_ptr<const Worktodo> WorktodoFile::read() {
  if (seen_ != stamp()) load();
  if (!refusal_.empty()) throw BadWorktodo(refusal_);
  return document_;
}

// A stamp is always taken before the reading that it stands for, so a save in between is noticed next time.
void WorktodoFile::load() {
  Stamp now = stamp();
  const std::string known = document_ ? document_->text() : "";
  const bool same = document_ && now.inode && now.bytes == std::ssize(known) && read_file(path_) == known;
  refusal_.clear();
  if (!same) {
    if (seen_) now = stamp_at_rest();
    try {
      document_ = now.inode ? std::make_shared<const Worktodo>(read_worktodo(path_)) : nullptr;
    } catch (const BadWorktodo& bad) {
      refusal_ = bad.what();
    }
  }
  seen_ = now;
}

void WorktodoFile::edit(const std::function<bool(Worktodo&)>& change) {
  const fs::path target = fs::weakly_canonical(path_);  // A link stays a link.
  for (bool saved = false; !saved;) {
    const auto before = read();
    auto after = before ? std::make_shared<Worktodo>(*before) : std::make_shared<Worktodo>();
    if (!change(*after)) return;
    std::ifstream old(target, std::ios::binary);
    const fs::perms permissions = fs::status(target).permissions();
    saved = replace_file_if(target, after->text(), [&] { return seen_ == stamp(); });
    if (!saved) continue;
    document_ = std::move(after);
    if (before) fs::permissions(target, permissions);
    // Somebody who opened the file for `>>` just before the rename has written to the old one.
    const std::string late(std::istreambuf_iterator<char>(old.seekg(seen_->bytes)), {});
    if (!late.empty()) append_file(target, late);
    seen_ = Stamp{.bytes = -1};
  }
}

void WorktodoFile::take_in(WorktodoFile& additions) {
  while (const auto lines = additions.read()) {
    edit([&](Worktodo& worktodo) {
      worktodo.merge(*lines);
      return true;
    });
    if (additions.seen_ == additions.stamp()) fs::remove(additions.path_);
  }
}

}  // namespace gimpsd::store
