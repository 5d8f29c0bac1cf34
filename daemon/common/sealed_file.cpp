#include "daemon/common/sealed_file.h"

#include <fmt/core.h>
#include <zlib.h>

#include "daemon/common/files.h"

namespace gimpsd {
namespace {

constexpr size_t seal_size = 8;

std::string seal_of(std::string_view bytes) {
  return fmt::format("{:08x}", ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string first_line(Format format) { return fmt::format("gimpsd {} {}\n", format.kind, format.version); }

}  // namespace

void write_sealed(const std::filesystem::path& path, Format format, std::initializer_list<std::string_view> parts) {
  std::string file = first_line(format);
  size_t size = file.size() + seal_size;
  for (const std::string_view part : parts) size += part.size();
  file.reserve(size);
  for (const std::string_view part : parts) file += part;
  file += seal_of(file);
  replace_file(path, file, Secrecy::secret);  // A stored result contains its AID.
}

std::optional<Sealed> read_sealed_up_to(const std::filesystem::path& path, Format format) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  std::string file = read_file(path);
  if (file.size() < seal_size) return std::nullopt;
  const size_t size = file.size() - seal_size;
  if (!file.ends_with(seal_of({file.data(), size}))) return std::nullopt;
  if (!file.starts_with(fmt::format("gimpsd {} ", format.kind))) return std::nullopt;
  for (; format.version > 0; --format.version) {
    if (!file.starts_with(first_line(format))) continue;
    file.resize(size);
    file.erase(0, first_line(format).size());
    return Sealed{format.version, std::move(file)};
  }
  throw UnknownVersion(fmt::format("{} was written by a newer gimpsd", path.string()));
}

std::optional<std::string> read_sealed(const std::filesystem::path& path, Format format) {
  std::optional<Sealed> sealed = read_sealed_up_to(path, format);
  if (!sealed) return std::nullopt;
  return std::move(sealed->content);
}

}  // namespace gimpsd
