#include "primenet/result.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "primenet/checksum.h"
#include "primenet/result_json.h"

namespace gimpsd::primenet {
namespace {

constexpr const char* time_format = "%Y-%m-%d %H:%M:%S";
constexpr int linux_64_port = 8;  // Prime95's number for this platform
// The server accepts lines of up to 1,999 bytes. This limit leaves room for the checksum, and for the names of the user
// and the computer, which may be added later. A longer line drops its res2048.
constexpr size_t longest_line_before_checksum = 1850;

constexpr std::array<uint32_t, 52> known_primes{
    2,        3,        5,        7,        13,       17,       19,       31,       61,       89,       107,
    127,      521,      607,      1279,     2203,     2281,     3217,     4253,     4423,     9689,     9941,
    11213,    19937,    21701,    23209,    44497,    86243,    110503,   132049,   216091,   756839,   859433,
    1257787,  1398269,  2976221,  3021377,  6972593,  13466917, 20996011, 24036583, 25964951, 30402457, 32582657,
    37156667, 42643801, 43112609, 57885161, 74207281, 77232917, 82589933, 136279841};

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

}  // namespace

std::string_view program_version() { return GIMPSD_VERSION; }

WorkKind kind_of(const Result& result) {
  return std::visit([](const auto& outcome) { return outcome.kind; }, result.outcome);
}

ResultSummary summarize(const Result& result) { return descriptor(result).summarize(result); }

bool is_prime(const Result& result) {
  const Verdict verdict = summarize(result).verdict;
  return verdict == Verdict::prime || (verdict == Verdict::probable_prime && result.known_factors.empty());
}

bool is_known_mersenne_prime(uint32_t exponent) { return std::ranges::binary_search(known_primes, exponent); }

std::string describe(const Result& result) {
  return fmt::format("{}M{} {}", result.known_factors.empty() ? "" : "the cofactor of ", result.exponent,
                     descriptor(result).describe_result(result));
}

std::string error_code(const Result& result) {
  constexpr ErrorCounter gerbicz_counter{20, 15};
  return fmt::format("{:08X}", gerbicz_counter.pack(result.gerbicz_errors) | summarize(result).other_error_bits);
}

std::string to_line(const Result& result) {
  Json json = descriptor(result).write_result(result);
  if (result.fft_length) json["fft-length"] = result.fft_length;
  if (!result.fft_type.empty()) json["fft-type"] = result.fft_type;
  json["program"].update({{"name", program_name}, {"version", program_version()}, {"port", linux_64_port}});
  utsname system{};
  ::uname(&system);
  json["os"] = {{"os", system.sysname}, {"architecture", system.machine}};
  if (!result.user.empty()) json["user"] = result.user;
  if (!result.computer.empty()) json["computer"] = result.computer;
  if (!result.aid.empty()) json["aid"] = result.aid;
  json["timestamp"] = print_time(result.time);
  if (!result.known_factors.empty() && json.dump().size() > longest_line_before_checksum) json.erase("res2048");
  if (const auto checksum = checksum_of(json)) json["checksum"] = {{"version", 1}, {"checksum", *checksum}};
  return json.dump();
}

Result parse_result(std::string_view line) {
  try {
    const Json json = Json::parse(line);
    return {.exponent = read_number(json.at("exponent")),
            .outcome = descriptor_of_line(json).read_result(json),
            .gerbicz_errors = read_optional_number(json.value("errors", Json::object()), "gerbicz"),
            .fft_length = read_optional_number<uint64_t>(json, "fft-length"),
            .time = json.contains("timestamp") ? parse_time(json["timestamp"]) : 0,
            .aid = json.value("aid", ""),
            .user = json.value("user", ""),
            .computer = json.value("computer", ""),
            .known_factors = json.value("known-factors", Factors{}),
            .fft_type = json.value("fft-type", "")};
  } catch (const Json::exception& error) {
    throw BadResult(fmt::format("not a result line: {}", error.what()));
  }
}

std::string without_aid(std::string_view line) {
  Json json = Json::parse(line);
  json.erase("aid");
  return json.dump();
}

std::string with_names(std::string_view line, const std::string& user, const std::string& computer) {
  Json json = Json::parse(line);
  json.emplace("user", user);
  if (!computer.empty()) json.emplace("computer", computer);
  return json.dump();
}

}  // namespace gimpsd::primenet
