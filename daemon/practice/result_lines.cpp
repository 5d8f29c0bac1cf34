#include "daemon/practice/result_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/crc.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "engine/math/factors.h"

namespace gimpsd::practice {
namespace {

using nlohmann::json;

void require(bool holds, const char* complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

std::string text(const json& object, const std::string& name, const std::string& otherwise = "") {
  if (!object.contains(name)) return otherwise;
  return object[name].is_string() ? object[name].get<std::string>() : object[name].dump();
}

std::string sorted_list(const primenet::Factors& factors) {
  std::vector<mpz_class> numbers = from_decimal(factors);
  std::ranges::sort(numbers);
  return fmt::to_string(fmt::join(in_decimal(numbers), ","));
}

// The kind of work, and then the three fields that depend on it.
std::pair<std::string, std::string> kind_and_particulars(const json& line) {
  const std::string worktype = text(line, "worktype");
  const auto lower = [&](const char* name) { return boost::to_lower_copy(text(line, name)); };
  if (worktype == "TF") {
    return {"TF", fmt::format("{};{};{:d}", text(line, "bitlo"), text(line, "bithi"), line["rangecomplete"] == true)};
  }
  if (worktype == "LL") return {"LL", fmt::format("{};;{}", lower("res64"), text(line, "shift-count"))};
  if (worktype.starts_with("PRP-")) {
    return {"PRP", fmt::format("{};{};{}_{}_{}", lower("res64"), lower("res2048"), text(line, "shift-count"),
                               worktype.substr(4), text(line, "residue-type"))};
  }
  return {"PM1", fmt::format("{};{};", text(line, "b1"), text(line, "b2"))};
}

std::string expected_checksum(const json& line, const primenet::Result& result) {
  const auto [kind, particulars] = kind_and_particulars(line);
  const json program = line.value("program", json::object());
  const json os = line.value("os", json::object());
  const json counts = line.value("errors", json::object());
  require(counts.size() <= 1, "a checksum covers only one count of errors");
  const std::string errors = counts.empty() ? "" : counts.begin().key() + ":" + text(counts, counts.begin().key());
  const std::vector<std::string> fields{text(line, "exponent"),
                                        kind,
                                        sorted_list(factors_found(result)),
                                        sorted_list(result.known_factors),
                                        particulars,
                                        text(line, "fft-length"),
                                        errors,
                                        text(program, "name"),
                                        text(program, "version"),
                                        text(program, "kernel"),
                                        text(program, "details"),
                                        text(os, "os"),
                                        text(os, "architecture"),
                                        text(line, "timestamp")};
  const std::string joined = fmt::to_string(fmt::join(fields, ";"));
  boost::crc_32_type crc;
  crc.process_bytes(joined.data(), joined.size());
  return fmt::format("{:08X}", crc.checksum());
}

void check_advice(const json& line, const primenet::Result& result) {
  const bool is_cert = std::holds_alternative<primenet::CertResult>(result.outcome);
  require(line.contains("checksum") != is_cert, is_cert ? "a CERT has no checksum" : "the checksum is missing");
  const json os = line.value("os", json::object());
  require(os.contains("os") && os.contains("architecture"), "the os object is missing");
  require(line.contains("fft-type") == line.contains("fft-length"), "fft-type goes with fft-length");
  require(sorted_list(result.known_factors) == fmt::to_string(fmt::join(result.known_factors, ",")),
          "the known factors are not ascending");
  const unsigned long code = std::stoul(text(line, "error-code", "0"), nullptr, 16);
  require((code >> 24 & 63) >= (code >> 8 & 63), "the error code blames the hardware for round-off");
}

}  // namespace

primenet::Result checked_result(const std::string& line) {
  require(line.size() < 2000, "the result has 2000 bytes or more");
  primenet::Result result = primenet::parse_result(line);
  const json fields = json::parse(line);
  if (text(fields.value("program", json()), "name") == "gimpsd") check_advice(fields, result);
  if (fields.contains("checksum")) {
    require(text(fields["checksum"], "version") == "1" &&
                text(fields["checksum"], "checksum") == expected_checksum(fields, result),
            "the checksum is wrong");
  } else {
    require(text(fields, "worktype") != "TF", "the checksum is missing");
  }
  for (const std::string& factor : factors_found(result))
    require(std::ranges::count(result.known_factors, factor) == 0, "a known factor is reported as new");
  return result;
}

std::string field_of(const std::string& line, const std::string& name, const std::string& otherwise) {
  return text(json::parse(line), name, otherwise);
}

}  // namespace gimpsd::practice
