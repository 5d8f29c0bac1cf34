#include "primenet/checksum.h"

#include <fmt/format.h>
#include <zlib.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <nlohmann/json.hpp>
#include <vector>

namespace gimpsd::primenet {

namespace {

using Json = nlohmann::ordered_json;

// A member's value without quotes. It is empty if the object lacks it.
std::string text_of(const Json& object, const char* name) {
  const auto value = object.find(name);
  if (value == object.end()) return "";
  if (value->is_array()) return fmt::to_string(fmt::join(value->get<std::vector<std::string>>(), ","));
  if (value->is_boolean()) return value->get<bool>() ? "1" : "0";
  return value->is_string() ? value->get<std::string>() : value->dump();
}

}  // namespace

std::string checksum_of(const Json& result) {
  const auto at = [&](const char* name) { return text_of(result, name); };
  const std::string res64 = boost::to_lower_copy(at("res64"));

  std::string kind = at("worktype");
  std::vector<std::string> particulars;
  if (kind == "TF") {
    particulars = {at("bitlo"), at("bithi"), at("rangecomplete")};
  } else if (kind == "LL") {
    particulars = {res64, "", at("shift-count")};
  } else if (kind == "P-1") {
    kind = "PM1";
    particulars = {at("b1"), at("b2"), ""};
  } else {
    kind = "PRP";
    particulars = {res64, boost::to_lower_copy(at("res2048")), at("shift-count") + "_3_" + at("residue-type")};
  }
  const std::string errors = result.contains("errors") ? "gerbicz:" + text_of(result["errors"], "gerbicz") : "";

  std::string text = fmt::format("{};{};{};{};{};{};{}", at("exponent"), kind, at("factors"), at("known-factors"),
                                 fmt::join(particulars, ";"), at("fft-length"), errors);
  for (const char* name : {"name", "version", "kernel", "details"}) text += ';' + text_of(result.at("program"), name);
  for (const char* name : {"os", "architecture"}) text += ';' + text_of(result.at("os"), name);
  text += ';' + at("timestamp");
  return fmt::format("{:08X}", ::crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

}  // namespace gimpsd::primenet
