#include "primenet/result.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "primenet/checksum.h"
#include "primenet/overloaded.h"
#include "primenet/server_text.h"

namespace gimpsd::primenet {
namespace {

using Json = nlohmann::ordered_json;
constexpr const char* time_format = "%Y-%m-%d %H:%M:%S";
constexpr int linux_64_port = 8;
// The server takes 1,999 bytes. This leaves room for the checksum, and for names that are added later.
constexpr size_t longest_line_before_checksum = 1850;

// The counters of an error code, each of which stops at its maximum. The server subtracts the errors that recurred from
// the others, and blames the hardware for the rest.
struct Counter {
  unsigned lowest_bit;
  unsigned most;
  uint32_t holding(unsigned count) const { return std::min(count, most) << lowest_bit; }
  unsigned in(uint32_t code) const { return code >> lowest_bit & most; }
};
constexpr Counter jacobi_counter{4, 15}, roundoff_counter{8, 63}, gerbicz_counter{20, 15}, recurred_counter{24, 63};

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

Factors ascending(Factors factors) {
  std::ranges::sort(factors, [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  return factors;
}

Json opening(const Result& result, const char* status, const char* worktype) {
  Json json{{"status", status}, {"exponent", result.exponent}, {"worktype", worktype}};
  if (!result.known_factors.empty()) json["known-factors"] = ascending(result.known_factors);
  return json;
}

Json opening(const Result& result, const Factors& factors, const char* worktype) {
  Json json = opening(result, factors.empty() ? "NF" : "F", worktype);
  if (!factors.empty()) json["factors"] = ascending(factors);
  return json;
}

Json with_gerbicz_errors(Json json, const Result& result) {
  json["errors"] = {{"gerbicz", result.gerbicz_errors}};
  json["error-code"] = error_code(result);
  json["shift-count"] = 0;
  return json;
}

Json fields(const Result& result, const PrpResult& prp) {
  Json json = opening(result, prp.probable_prime ? "P" : "C", "PRP-3");
  json["res64"] = prp.res64;
  if (!prp.probable_prime && !prp.res2048.empty()) json["res2048"] = prp.res2048;
  json["residue-type"] = residue_type(result);
  if (prp.proof) {
    json["proof"] = {{"version", 2}, {"power", prp.proof->power}, {"hashsize", 64}, {"md5", prp.proof->md5}};
  }
  return with_gerbicz_errors(json, result);
}

Json fields(const Result& result, const CertResult& cert) {
  return with_gerbicz_errors({{"worktype", "Cert"},
                              {"exponent", result.exponent},
                              {"sha3-hash", cert.sha3_hash},
                              {"squarings", cert.squarings}},
                             result);
}

Json fields(const Result& result, const LucasLehmerResult& test) {
  Json json = opening(result, test.prime ? "P" : "C", "LL");
  json["res64"] = test.res64;
  json["shift-count"] = test.shift;
  json["error-code"] = error_code(result);
  return json;
}

Json fields(const Result& result, const Pminus1Result& search) {
  Json json = opening(result, search.factors, "P-1");
  json["b1"] = search.b1;
  if (search.b2 > 0) json["b2"] = search.b2;
  if (result.gerbicz_errors > 0) json["errors"] = {{"gerbicz", result.gerbicz_errors}};
  return json;
}

Json fields(const Result& result, const TrialFactoringResult& search) {
  Json json = opening(result, search.factors, "TF");
  json["bitlo"] = search.from_bits;
  json["bithi"] = search.to_bits;
  json["rangecomplete"] = search.range_complete;
  if (!search.kernel.empty()) json["program"]["kernel"] = search.kernel;
  return json;
}

// gpuowl 7 writes every number in quotes.
template <typename Number = unsigned>
Number number(const Json& value) {
  const auto parsed = to_number<Number>(value.is_string() ? value.get<std::string>() : value.dump());
  if (!parsed) throw BadResult("the result has a malformed number");
  return *parsed;
}

// The first of the fields that is there, or else 0.
template <typename Number = unsigned>
Number number_in(const Json& json, const char* name, const char* other_name = "") {
  return number<Number>(json.value(name, json.value(other_name, Json(0))));
}

unsigned errors_in(const Json& json, const char* check) {
  return number_in(json.value("errors", Json::object()), check);
}

Result::Outcome parse_outcome(const Json& json) {
  const std::string worktype = json.at("worktype");
  if (worktype == "Cert" || worktype == "CERT") {
    return CertResult{json.at("sha3-hash"), number_in<uint64_t>(json, "squarings")};
  }
  const bool prime = json.at("status") == "P";
  const Factors factors = json.value("factors", Factors{});
  if (factors.empty() == (json.at("status") == "F")) throw BadResult("the result's status and factors disagree");
  if (worktype == "P-1" || worktype == "PM1") {
    return Pminus1Result{number_in<uint64_t>(json, "b1", "B1"), number_in<uint64_t>(json, "b2", "B2"), factors};
  }
  if (worktype == "TF") {
    return TrialFactoringResult{number(json.at("bitlo")), number(json.at("bithi")), json.at("rangecomplete"), factors,
                                json.at("program").value("kernel", "")};
  }
  const std::string res64 = prime ? json.value("res64", "") : json.value("res64", Json()).get<std::string>();
  if (worktype == "LL") {
    const auto code = static_cast<uint32_t>(std::strtoul(json.value("error-code", "").c_str(), nullptr, 16));
    return LucasLehmerResult{prime, res64, number_in(json, "shift-count"), jacobi_counter.in(code),
                             roundoff_counter.in(code)};
  }
  if (worktype != "PRP-3") throw BadResult("the result is of no kind of work that gimpsd knows");
  PrpResult prp{prime, res64, json.value("res2048", "")};
  if (json.contains("proof")) prp.proof = ProofSummary{number(json["proof"].at("power")), json["proof"].at("md5")};
  return prp;
}

std::string in_words(const Factors& factors) {
  if (factors.empty()) return "no factor";
  return fmt::format("the factor{} {}", factors.size() > 1 ? "s" : "", fmt::join(factors, " and "));
}

}  // namespace

std::string_view program_version() { return GIMPSD_VERSION; }

bool is_prime(const Result& result) {
  if (const auto* test = std::get_if<LucasLehmerResult>(&result.outcome)) return test->prime;
  const auto* prp = std::get_if<PrpResult>(&result.outcome);
  return prp && prp->probable_prime && result.known_factors.empty();
}

bool is_known_mersenne_prime(uint32_t exponent) { return std::ranges::binary_search(known_primes, exponent); }

Factors factors_found(const Result& result) {
  return std::visit(Overloaded{[](const Pminus1Result& search) { return search.factors; },
                               [](const TrialFactoringResult& search) { return search.factors; },
                               [](const auto&) { return Factors{}; }},
                    result.outcome);
}

std::string res64_of(const Result& result) {
  return std::visit(
      Overloaded{[](const PrpResult& test) { return test.res64; },
                 [](const LucasLehmerResult& test) { return test.res64; }, [](const auto&) { return std::string(); }},
      result.outcome);
}

std::string describe(const Result& result) {
  const auto finding = Overloaded{
      [](const PrpResult& prp) {
        return prp.probable_prime ? "is a probable prime" : "is composite, res64 " + prp.res64;
      },
      [](const CertResult&) { return std::string("has its certification"); },
      [](const LucasLehmerResult& test) { return test.prime ? "is prime" : "is composite, res64 " + test.res64; },
      [](const Pminus1Result& search) {
        return fmt::format("has {} by P-1 with B1 {}{}", in_words(search.factors), search.b1,
                           search.b2 > 0 ? fmt::format(" and B2 {}", search.b2) : "");
      },
      [](const TrialFactoringResult& search) {
        return fmt::format("has {} from 2^{} to 2^{}", in_words(search.factors), search.from_bits, search.to_bits);
      }};
  return fmt::format("{}M{} {}", result.known_factors.empty() ? "" : "the cofactor of ", result.exponent,
                     std::visit(finding, result.outcome));
}

// Round-off comes of a transform that is too short for the exponent, which is no fault of the hardware.
std::string error_code(const Result& result) {
  uint32_t code = gerbicz_counter.holding(result.gerbicz_errors);
  if (const auto* test = std::get_if<LucasLehmerResult>(&result.outcome)) {
    code |= jacobi_counter.holding(test->jacobi_errors) | roundoff_counter.holding(test->roundoff_errors) |
            recurred_counter.holding(test->roundoff_errors);
  }
  return fmt::format("{:08X}", code);
}

std::string to_line(const Result& result) {
  Json json = std::visit([&](const auto& outcome) { return fields(result, outcome); }, result.outcome);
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
  if (!std::holds_alternative<CertResult>(result.outcome))
    json["checksum"] = {{"version", 1}, {"checksum", checksum_of(json)}};
  return json.dump();
}

Result parse_result(std::string_view line) {
  try {
    const Json json = Json::parse(line);
    return {.exponent = number(json.at("exponent")),
            .outcome = parse_outcome(json),
            .gerbicz_errors = errors_in(json, "gerbicz"),
            .fft_length = number_in<uint64_t>(json, "fft-length"),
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
