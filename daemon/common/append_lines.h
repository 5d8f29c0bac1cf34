// Appends lines to a text file whose last line may lack its newline, as after a person has edited it.
#pragma once

#include <filesystem>
#include <string>

#include "daemon/common/files.h"

namespace gimpsd {

// Like append_file(), but adds the missing newline first. The file is treated as secret, because worktodo lines and
// results contain assignment IDs (AIDs).
inline void append_lines(const std::filesystem::path& path, const std::string& lines) {
  const std::string present = exists(path) ? read_file(path) : "";
  append_file(path, present.empty() || present.ends_with('\n') ? lines : '\n' + lines, Secrecy::secret);
}

}  // namespace gimpsd
