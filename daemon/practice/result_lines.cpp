#include "daemon/practice/result_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "daemon/practice/kind.h"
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

std::string expected_checksum(const json& line, const primenet::Result& result, const KindRules::ChecksumPart& own) {
  const json program = line.value("program", json::object());
  const json os = line.value("os", json::object());
  const json counts = line.value("errors", json::object());
  require(counts.size() <= 1, "a checksum covers only one count of errors");
  const std::string errors = counts.empty() ? "" : counts.begin().key() + ":" + text(counts, counts.begin().key());
  const std::vector<std::string> fields{text(line, "exponent"),
                                        own.kind,
                                        sorted_list(factors_found(result)),
                                        sorted_list(result.known_factors),
                                        own.values,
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

void check_advice(const json& line, const primenet::Result& result, bool has_checksum) {
  require(line.contains("checksum") == has_checksum,
          has_checksum ? "the checksum is missing" : "this kind of result has no checksum");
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
  const std::optional<KindRules::ChecksumPart> own = rules_of(kind_of(result)).checksum_part(line);
  if (text(fields.value("program", json()), "name") == "gimpsd") check_advice(fields, result, own.has_value());
  if (fields.contains("checksum")) {
    require(own && text(fields["checksum"], "version") == "1" &&
                text(fields["checksum"], "checksum") == expected_checksum(fields, result, *own),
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

void expect_error_code(const Parameters& in) { in.expect("ec", field_of(in.text("m"), "error-code", "00000000")); }

}  // namespace gimpsd::practice
