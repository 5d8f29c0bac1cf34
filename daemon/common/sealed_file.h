// The envelope of every binary file that gimpsd keeps, which detects damage and identifies the format. A "sealed" file
// consists of the line "gimpsd KIND VERSION", the content, and a CRC-32 of both in 8 hex digits.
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

// Writes the concatenated parts as the content. Writing and reading throw as replace_file() and read_file() do.
void write_sealed(const std::filesystem::path& path, Format format, std::initializer_list<std::string_view> parts);

struct Sealed {
  unsigned version = 0;
  std::string content;
};

// Reads a file of any version up to format.version, and throws UnknownVersion for a later one. Returns nullopt if the
// file is missing, damaged or of another kind.
std::optional<Sealed> read_sealed_up_to(const std::filesystem::path& path, Format format);
// The same for a format that has had only one version.
std::optional<std::string> read_sealed(const std::filesystem::path& path, Format format);

}  // namespace gimpsd
