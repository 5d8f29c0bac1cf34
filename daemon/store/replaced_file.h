// Rescues lines that are appended to a file just as the service replaces or removes it. A shell that has already opened
// worktodo.txt for `>>` goes on writing to the old file. So the old file is kept open here, and whatever arrives in it
// is copied to the new one.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>

namespace gimpsd::store {

class ReplacedFile {
 public:
  // `bytes_read` is how much of the file the service has already taken in. The file may be absent.
  ReplacedFile(std::filesystem::path path, uint64_t bytes_read);

  // Appends the old file's new bytes to the file that now has its name. Returns false once no more can come.
  bool pass_on_late_lines();

 private:
  bool has_writer() const;

  std::filesystem::path path_;
  uint64_t bytes_read_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
};

}  // namespace gimpsd::store
