// What a finished piece of work found, and the JSON line that records it in results.json.txt and goes to PrimeNet.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "primenet/assignment.h"

namespace gimpsd::primenet {

inline constexpr std::string_view program_name = "gimpsd";
std::string_view program_version();

struct ProofSummary {
  unsigned power = 0;
  std::string md5;  // of the whole file, in lower case
  bool operator==(const ProofSummary&) const = default;
};

// The residue is 3^(M - 1) mod M: the last iterate divided by 9. That is type 1, or type 5 for a cofactor.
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

struct LucasLehmerResult {
  bool prime = false;
  std::string res64;
  uint32_t shift = 0;  // at the start
  unsigned jacobi_errors = 0;
  unsigned roundoff_errors = 0;
  bool operator==(const LucasLehmerResult&) const = default;
};

// The bounds are those that were completed.
struct Pminus1Result {
  uint64_t b1 = 0;
  uint64_t b2 = 0;  // 0 if stage 2 had no part in it
  Factors factors;  // ascending
  bool operator==(const Pminus1Result&) const = default;
};

struct TrialFactoringResult {
  unsigned from_bits = 0;
  unsigned to_bits = 0;
  bool range_complete = true;  // false only if a factor ended the search
  Factors factors;             // ascending
  std::string kernel;          // may be empty
  bool operator==(const TrialFactoringResult&) const = default;
};

struct Result {
  using Outcome = std::variant<PrpResult, CertResult, LucasLehmerResult, Pminus1Result, TrialFactoringResult>;

  uint32_t exponent = 0;
  Outcome outcome;
  unsigned gerbicz_errors = 0;  // with P-1, the failed checks of stage 2 too
  uint64_t fft_length = 0;      // in words; 0 if no transform was used
  std::time_t time = 0;
  // The line leaves out those that are empty.
  std::string aid;
  std::string user;
  std::string computer;
  Factors known_factors;  // if any, a verdict is on the cofactor
  std::string fft_type;   // the transform's arithmetic: "FP64" or "M31+M61"
  bool operator==(const Result&) const = default;
};

// The Mersenne number itself is prime, or probably so.
bool is_prime(const Result& result);
bool is_known_mersenne_prime(uint32_t exponent);

inline unsigned residue_type(const Result& result) { return result.known_factors.empty() ? 1 : 5; }

// Each is empty if the result has none.
Factors factors_found(const Result& result);
std::string res64_of(const Result& result);

// For people, as "M9973 is composite, res64 36ea61ae9ebcde07".
std::string describe(const Result& result);

// The result's 8 hex digits of error counts.
std::string error_code(const Result& result);

// One JSON object, without a line end.
std::string to_line(const Result& result);

struct BadResult : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// The inverse of to_line. It reads the lines of the other GIMPS programs too.
Result parse_result(std::string_view line);

// The line, which must parse, with all its fields but the AID.
std::string without_aid(std::string_view line);
// The same with these names where it has none, as when it was computed offline.
std::string with_names(std::string_view line, const std::string& user, const std::string& computer);

}  // namespace gimpsd::primenet
