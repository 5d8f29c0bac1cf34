#include "primenet/checksum.h"

#include <fmt/format.h>
#include <zlib.h>

#include <vector>

#include "primenet/result_json.h"

namespace gimpsd::primenet {

std::string checksum_text(const Json& object, const char* name) {
  const auto value = object.find(name);
  if (value == object.end()) return "";
  if (value->is_array()) return fmt::to_string(fmt::join(value->get<std::vector<std::string>>(), ","));
  if (value->is_boolean()) return value->get<bool>() ? "1" : "0";
  return value->is_string() ? value->get<std::string>() : value->dump();
}

std::optional<std::string> checksum_of(const Json& line) {
  const std::optional<ChecksumFields> own = descriptor_of_line(line).checksum_fields(line);
  if (!own) return std::nullopt;
  const auto at = [&](const char* name) { return checksum_text(line, name); };
  const std::string errors = line.contains("errors") ? "gerbicz:" + checksum_text(line["errors"], "gerbicz") : "";

  std::string text = fmt::format("{};{};{};{};{};{};{};{};{}", at("exponent"), own->kind, at("factors"),
                                 at("known-factors"), own->a, own->b, own->c, at("fft-length"), errors);
  for (const char* name : {"name", "version", "kernel", "details"})
    text += ';' + checksum_text(line.at("program"), name);
  for (const char* name : {"os", "architecture"}) text += ';' + checksum_text(line.at("os"), name);
  text += ';' + at("timestamp");
  return fmt::format("{:08X}", ::crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

}  // namespace gimpsd::primenet
