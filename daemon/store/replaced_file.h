// A file that the service is about to replace or remove, kept open. Whoever opened it for `>>` before that goes on
// writing to the old file, and those lines would be lost if nobody read them there.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>

namespace gimpsd::store {

class ReplacedFile {
 public:
  // So many of its bytes have been read already. The file may be absent.
  ReplacedFile(std::filesystem::path path, uint64_t bytes_read);

  // Appends what has been written since to the file that now has its name. Returns false once no more can come.
  bool pass_on_late_lines();

 private:
  bool has_writer() const;

  std::filesystem::path path_;
  uint64_t bytes_read_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
};

}  // namespace gimpsd::store
