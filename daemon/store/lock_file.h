// NAME.lck, the lock by which AutoPrimeNet and mfakto keep others from changing the file NAME. Whoever creates the lock
// file holds the lock, and it never expires. So gimpsd holds it only while it writes, and postpones its own change
// while another program holds it.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace gimpsd::store {

struct FileLocked : std::runtime_error {
  FileLocked(const std::string& message, bool old) : std::runtime_error(message), seems_abandoned(old) {}
  bool seems_abandoned;  // It has been held for far longer than any program needs.
};

class LockFile {
 public:
  // Locks the file that the path leads to, through any link. Throws FileLocked after a second at most, and
  // std::filesystem::filesystem_error.
  explicit LockFile(const std::filesystem::path& guarded);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

 private:
  std::filesystem::path path_;
};

}  // namespace gimpsd::store
