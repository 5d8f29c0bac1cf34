#include "primenet/result.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace gimpsd::primenet {
namespace {

using Json = nlohmann::ordered_json;
constexpr const char* time_format = "%Y-%m-%d %H:%M:%S";
constexpr int linux_64_port = 8;

std::string print_time(std::time_t time) {
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), time_format, ::gmtime_r(&time, &parts))};
}

std::time_t parse_time(const std::string& text) {
  std::tm parts{};
  if (::strptime(text.c_str(), time_format, &parts) == nullptr) throw BadResult("the result's timestamp is malformed");
  return ::timegm(&parts);
}

Json fields(uint32_t exponent, const PrpResult& prp) {
  Json json{{"status", prp.probable_prime ? "P" : "C"}, {"exponent", exponent}, {"worktype", "PRP-3"}};
  json["res64"] = prp.res64;
  if (!prp.probable_prime && !prp.res2048.empty()) json["res2048"] = prp.res2048;
  json["residue-type"] = 1;
  if (prp.proof) {
    json["proof"] = {{"version", 2}, {"power", prp.proof->power}, {"hashsize", 64}, {"md5", prp.proof->md5}};
  }
  return json;
}

Json fields(uint32_t exponent, const CertResult& cert) {
  return {{"worktype", "Cert"}, {"exponent", exponent}, {"sha3-hash", cert.sha3_hash}, {"squarings", cert.squarings}};
}

decltype(Result::outcome) parse_outcome(const Json& json) {
  const std::string worktype = json.at("worktype");
  if (worktype == "Cert") return CertResult{json.at("sha3-hash"), json.at("squarings")};
  if (worktype != "PRP-3") throw BadResult("the result is neither of a PRP test nor of a certification");
  PrpResult prp{json.at("status") == "P", json.at("res64"), json.value("res2048", "")};
  if (json.contains("proof")) prp.proof = ProofSummary{json["proof"].at("power"), json["proof"].at("md5")};
  return prp;
}

}  // namespace

std::string_view program_version() { return GIMPSD_VERSION; }

bool is_prime(const Result& result) {
  const auto* prp = std::get_if<PrpResult>(&result.outcome);
  return prp && prp->probable_prime;
}

// Bits 20 to 23 count the failed Gerbicz checks.
std::string error_code(const Result& result) {
  return fmt::format("{:08X}", std::min(result.gerbicz_errors, 15U) << 20);
}

std::string to_line(const Result& result) {
  Json json = std::visit([&](const auto& outcome) { return fields(result.exponent, outcome); }, result.outcome);
  json["errors"] = {{"gerbicz", result.gerbicz_errors}};
  json["error-code"] = error_code(result);
  json["shift-count"] = 0;
  if (result.fft_length) json["fft-length"] = result.fft_length;
  json["program"] = {{"name", program_name}, {"version", program_version()}, {"port", linux_64_port}};
  if (!result.user.empty()) json["user"] = result.user;
  if (!result.computer.empty()) json["computer"] = result.computer;
  if (!result.key.empty()) json["aid"] = result.key;
  json["timestamp"] = print_time(result.time);
  return json.dump();
}

Result parse_result(std::string_view line) {
  try {
    const Json json = Json::parse(line);
    return {.exponent = json.at("exponent"),
            .outcome = parse_outcome(json),
            .gerbicz_errors = json.value("errors", Json::object()).value("gerbicz", 0U),
            .fft_length = json.value("fft-length", uint64_t{0}),
            .time = parse_time(json.at("timestamp")),
            .key = json.value("aid", ""),
            .user = json.value("user", ""),
            .computer = json.value("computer", "")};
  } catch (const Json::exception& error) {
    throw BadResult(fmt::format("not a result line: {}", error.what()));
  }
}

}  // namespace gimpsd::primenet
