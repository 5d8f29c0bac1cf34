// What a finished piece of work found, and the JSON line that records it in results.json.txt and goes to PrimeNet.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

namespace gimpsd::primenet {

inline constexpr std::string_view program_name = "gimpsd";
std::string_view program_version();

struct ProofSummary {
  unsigned power = 0;
  std::string md5;  // of the whole file, in lower case
  bool operator==(const ProofSummary&) const = default;
};

// The residue is 3^(M - 1) mod M, which is type 1: the last iterate divided by 9.
struct PrpResult {
  bool probable_prime = false;
  std::string res64;    // 16 hex digits
  std::string res2048;  // 512 hex digits, or empty; the line of a prime leaves it out
  std::optional<ProofSummary> proof;
  bool operator==(const PrpResult&) const = default;
};

struct CertResult {
  std::string sha3_hash;  // 64 hex digits: the digest with its bytes reversed
  uint64_t squarings = 0;
  bool operator==(const CertResult&) const = default;
};

struct Result {
  uint32_t exponent = 0;
  std::variant<PrpResult, CertResult> outcome;
  unsigned gerbicz_errors = 0;
  uint64_t fft_length = 0;  // in words; 0 if no transform was used
  std::time_t time = 0;
  // The line leaves out those that are empty.
  std::string key;
  std::string user;
  std::string computer;
  bool operator==(const Result&) const = default;
};

bool is_prime(const Result& result);

// The result's 8 hex digits of error counts.
std::string error_code(const Result& result);

// One JSON object, without a line end.
std::string to_line(const Result& result);

struct BadResult : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// The inverse of to_line.
Result parse_result(std::string_view line);

}  // namespace gimpsd::primenet
