#include "daemon/store/replaced_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string>
#include <utility>

#include "daemon/common/files.h"

namespace gimpsd::store {

ReplacedFile::ReplacedFile(std::filesystem::path path, uint64_t bytes_read)
    : path_(std::move(path)), bytes_read_(bytes_read), file_(std::fopen(path_.c_str(), "re"), std::fclose) {}

// The kernel refuses a read lease on a file that is open for writing.
bool ReplacedFile::has_writer() const {
  const int descriptor = ::fileno(file_.get());
  ::fcntl(descriptor, F_SETSIG, SIGURG);  // The usual signal for a broken lease would end the process.
  if (::fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN;
  ::fcntl(descriptor, F_SETLEASE, F_UNLCK);
  return false;
}

bool ReplacedFile::pass_on_late_lines() {
  if (!file_) return false;
  // A writer that is in the middle of open() is invisible to has_writer(), so it is given some time.
  constexpr std::chrono::milliseconds time_to_open{250};
  const bool may_grow = std::chrono::steady_clock::now() < opened_ + time_to_open || has_writer();

  std::string late;
  std::array<char, 4096> piece{};
  for (;;) {
    const ssize_t count =
        ::pread(::fileno(file_.get()), piece.data(), piece.size(), static_cast<off_t>(bytes_read_ + late.size()));
    if (count <= 0) break;
    late.append(piece.data(), count);
  }
  // An incomplete last line is left until the writer has finished it.
  if (may_grow && !late.ends_with('\n') && has_writer()) late.resize(late.rfind('\n') + 1);
  if (!late.empty()) append_file(path_, late, Secrecy::secret);
  bytes_read_ += late.size();
  return may_grow;
}

}  // namespace gimpsd::store
