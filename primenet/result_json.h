// Helpers with which each kind of work writes and reads the fields of its JSON result line.
#pragma once

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "primenet/kind.h"
#include "primenet/server_text.h"

namespace gimpsd::primenet {

// One of the counters that are packed into a result's 32-bit "error-code". Each stops at its maximum.
struct ErrorCounter {
  unsigned lowest_bit;
  unsigned most;
  uint32_t pack(unsigned count) const { return std::min(count, most) << lowest_bit; }
  unsigned unpack(uint32_t code) const { return code >> lowest_bit & most; }
};

// ---- Writing

// Starts a line with the status, the exponent, the worktype and any known factors.
Json start_line(const Result& result, const char* status, const char* worktype);
// The same for a search for factors. The status is "F" or "NF", and any new factors follow.
Json start_factoring_line(const Result& result, const Factors& factors, const char* worktype);
// Adds the fields of work that runs under the Gerbicz check.
Json with_gerbicz_errors(Json line, const Result& result);
// Returns "no factor", "the factor 23" or "the factors 23 and 89".
std::string factors_in_words(const Factors& factors);

// ---- Reading. What is malformed throws BadResult or Json::exception.

// Returns the descriptor of the kind that the line's "worktype" names.
const KindDescriptor& descriptor_of_line(const Json& line);

// The number may be in quotes, since gpuowl 7 writes all numbers so.
template <typename Number = unsigned>
Number read_number(const Json& value) {
  const auto parsed = to_number<Number>(value.is_string() ? value.get<std::string>() : value.dump());
  if (!parsed) throw BadResult("the result has a malformed number");
  return *parsed;
}

// Reads a field that may go by either of two names, and that counts as 0 if it is absent.
template <typename Number = unsigned>
Number read_optional_number(const Json& line, const char* name, const char* other_name = "") {
  return read_number<Number>(line.value(name, line.value(other_name, Json(0))));
}

// Reads the new factors, and checks that the status agrees with them.
Factors read_factors(const Json& line);

// The outcome of a primality test. The res64 may be absent only for a prime.
struct TestOutcome {
  bool prime = false;
  std::string res64;
};
TestOutcome read_test_outcome(const Json& line);

}  // namespace gimpsd::primenet
