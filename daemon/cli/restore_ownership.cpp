#include "daemon/cli/restore_ownership.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>

namespace gimpsd::cli {
namespace {

// Whether an entry of the state folder was made by gimpsd. The folder may be a home directory that holds other files
// too. The settings file is excluded, because root may own it on purpose.
bool is_ours(std::string_view name) {
  constexpr std::array<std::string_view, 6> names{"work", "proofs", "parity", "primes", "starting", "results.json.txt"};
  if (name.starts_with("gimpsd.toml")) return false;
  return name.starts_with("gimpsd.") || name.starts_with("worktodo.") || std::ranges::count(names, name) > 0;
}

// Changes the owner of root's files, recursively. The folder's owner could swap entries meanwhile, to be given some
// other file of root's. So each entry is opened before it is examined, and symbolic links and files with several hard
// links are skipped.
void give_entries(int folder, const struct stat& owner, bool is_top) {
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(
      ::fdopendir(::openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)), ::closedir);
  if (!entries) return;
  while (const dirent* entry = ::readdir(entries.get())) {  // NOLINT(concurrency-mt-unsafe): the stream is our own.
    const std::string_view name = entry->d_name;
    if (name == "." || name == ".." || (is_top && !is_ours(name))) continue;
    const int file = ::openat(folder, entry->d_name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0) continue;
    struct stat status{};
    ::fstat(file, &status);
    if (S_ISDIR(status.st_mode)) give_entries(file, owner, false);
    if (status.st_uid == 0 && (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && status.st_nlink == 1))) {
      [[maybe_unused]] const int ignored = ::fchownat(file, "", owner.st_uid, owner.st_gid, AT_EMPTY_PATH);
    }
    ::close(file);
  }
}

}  // namespace

RestoreOwnership::~RestoreOwnership() {
  if (::geteuid() != 0) return;
  const int folder = ::open(state_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  if (struct stat owner{}; ::fstat(folder, &owner) == 0 && owner.st_uid != 0) give_entries(folder, owner, true);
  ::close(folder);
}

}  // namespace gimpsd::cli
