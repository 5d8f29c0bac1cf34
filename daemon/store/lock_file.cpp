#include "daemon/store/lock_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

namespace gimpsd::store {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A lock file does not name its owner, so gimpsd marks its own by making them read-only, which no other program does.
// Only one gimpsd uses a folder at a time, so an existing lock with this mode was left by a crash and may be removed.
constexpr fs::perms our_mode = fs::perms::owner_read;

}  // namespace

LockFile::LockFile(const fs::path& guarded) : path_(fs::weakly_canonical(guarded) += ".lck") {
  for (int tries = 0;; ++tries) {
    const int file = ::open(path_.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(our_mode));
    if (file >= 0) {
      ::close(file);
      return;
    }
    if (errno != EEXIST) throw fs::filesystem_error("cannot create", path_, {errno, std::generic_category()});
    std::error_code gone;
    if (fs::status(path_, gone).permissions() == our_mode && fs::remove(path_)) continue;
    const fs::file_time_type made = fs::last_write_time(path_, gone);
    const auto age = gone ? 0s : fs::file_time_type::clock::now() - made;
    if (age > 1s || tries >= 100) {
      throw FileLocked(fmt::format("another program holds {}; remove that file if none is running", path_.string()),
                       age > 10min);
    }
    std::this_thread::sleep_for(10ms);
  }
}

LockFile::~LockFile() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

}  // namespace gimpsd::store
