#include "daemon/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace gimpsd {
namespace fs = std::filesystem;
namespace {

class OpenFile {
 public:
  OpenFile(fs::path path, int flags) : path_(std::move(path)), fd_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    check(fd_, "cannot open");
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(fd_); }

  // Of this file, even if another has been renamed over it since.
  size_t size() const {
    struct stat status{};
    check(::fstat(fd_, &status), "cannot read");
    return status.st_size;
  }
  size_t read(char* into, size_t most) const { return check(::read(fd_, into, most), "cannot read"); }
  void write(std::string_view bytes) const {
    while (!bytes.empty()) bytes.remove_prefix(check(::write(fd_, bytes.data(), bytes.size()), "cannot write"));
  }
  void sync() const { check(::fsync(fd_), "cannot sync"); }

 private:
  size_t check(ssize_t result, const char* what) const {
    if (result < 0) throw fs::filesystem_error(what, path_, std::error_code(errno, std::generic_category()));
    return result;
  }

  fs::path path_;
  int fd_;
};

}  // namespace

std::string read_file(const fs::path& path) {
  const OpenFile file(path, O_RDONLY);
  std::string content(file.size(), '\0');
  size_t filled = 0;
  while (const size_t count = file.read(content.data() + filled, content.size() - filled)) filled += count;
  content.resize(filled);
  return content;
}

void replace_file(const fs::path& path, std::string_view content) {
  replace_file_if(path, content, [] { return true; });
}

bool replace_file_if(const fs::path& path, std::string_view content, const std::function<bool()>& still_wanted) {
  const fs::path folder = fs::absolute(path).parent_path();
  const fs::path draft = fmt::format("{}.{}.new", path.string(), ::gettid());
  fs::create_directories(folder);
  try {
    const OpenFile file(draft, O_WRONLY | O_CREAT | O_TRUNC);
    file.write(content);
    file.sync();
    if (!still_wanted()) {
      fs::remove(draft);
      return false;
    }
    fs::rename(draft, path);
  } catch (const fs::filesystem_error&) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
  OpenFile(folder, O_RDONLY | O_DIRECTORY).sync();
  return true;
}

void append_file(const fs::path& path, std::string_view content) {
  const OpenFile file(path, O_WRONLY | O_CREAT | O_APPEND);
  file.write(content);
  file.sync();
  OpenFile(fs::absolute(path).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void move_file(const fs::path& from, const fs::path& to) {
  const fs::path folder = fs::absolute(to).parent_path();
  fs::create_directories(folder);
  fs::rename(from, to);
  OpenFile(folder, O_RDONLY | O_DIRECTORY).sync();
}

}  // namespace gimpsd
