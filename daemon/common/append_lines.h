// Adding to a text file that a person or another program may have left without its last line end.
#pragma once

#include <filesystem>
#include <string>

#include "daemon/common/files.h"

namespace gimpsd {

// As append_file, but the first of the lines never joins the file's last. Lines of work and of results hold
// keys, so the file is secret.
inline void append_lines(const std::filesystem::path& path, const std::string& lines) {
  const std::string present = exists(path) ? read_file(path) : "";
  append_file(path, present.empty() || present.ends_with('\n') ? lines : '\n' + lines, Secrecy::secret);
}

}  // namespace gimpsd
