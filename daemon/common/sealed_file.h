// The envelope of every binary file that gimpsd keeps: the line "gimpsd KIND VERSION", the content, and a CRC-32 of
// all that in 8 hex digits.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gimpsd {

struct Format {
  std::string_view kind;
  unsigned version = 1;
};

// The file is intact, but of a version that this program does not know.
struct UnknownVersion : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The content is the parts, joined. Both throw as replace_file() and read_file() do.
void write_sealed(const std::filesystem::path& path, Format format, std::initializer_list<std::string_view> parts);

struct Sealed {
  unsigned version = 0;
  std::string content;
};

// Nothing if the file is absent, damaged or of another kind. Its version may be any up to the format's.
std::optional<Sealed> read_sealed_up_to(const std::filesystem::path& path, Format format);
// The same for a format that has had only one version.
std::optional<std::string> read_sealed(const std::filesystem::path& path, Format format);

}  // namespace gimpsd
