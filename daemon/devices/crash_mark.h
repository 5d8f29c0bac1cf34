// Leaves a file behind if this thread ends the process. A driver's compiler may do that in place of returning an error,
// by exit(), abort() or a fault. A kill, a stop or a crash in another thread leaves no file.
#pragma once

#include <filesystem>

namespace gimpsd {

// It has effect while it exists. A thread may have one at a time, and the file's folder must exist.
class CrashMark {
 public:
  explicit CrashMark(std::filesystem::path file);
  CrashMark(const CrashMark&) = delete;
  CrashMark& operator=(const CrashMark&) = delete;
  ~CrashMark();

 private:
  std::filesystem::path file_;
};

}  // namespace gimpsd
