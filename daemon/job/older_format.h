// Reads a sealed file of any version up to the given one.
#pragma once
#include "daemon/sealed_file.h"
namespace gimpsd {
struct Sealed {
  unsigned version = 0;
  std::string content;
};
inline std::optional<Sealed> read_sealed_up_to(const std::filesystem::path& path, Format format) {
  try {
    auto content = read_sealed(path, format);
    if (!content) return std::nullopt;
    return Sealed{format.version, std::move(*content)};
  } catch (const UnknownVersion&) {
    if (--format.version == 0) throw;
    return read_sealed_up_to(path, format);
  }
}
}  // namespace gimpsd
