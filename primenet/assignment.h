// One piece of work on a Mersenne number, and the worktodo line that stands for it.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace gimpsd::primenet {

using Factors = std::vector<std::string>;  // in decimal, in the order of the line

// In every kind of work, the number has no unknown factor below 2^bits, and a factor would spare tests_saved tests.
struct Prp {
  bool double_check = false;
  double bits = 99;
  double tests_saved = 0;     // above 0, P-1 is wanted first
  unsigned base = 0;          // 0 stands for 3
  unsigned residue_type = 0;  // 0 stands for 1, or for 5 with known factors
  Factors known_factors;      // if any, the test is of the cofactor
  bool operator==(const Prp&) const = default;
};

struct LucasLehmer {
  bool double_check = false;
  double bits = 99;
  bool p_minus_1_done = true;
  bool operator==(const LucasLehmer&) const = default;
};

// P-1 with bounds of our choice.
struct Pfactor {
  double bits = 0;
  double tests_saved = 0;
  Factors known_factors;
  bool operator==(const Pfactor&) const = default;
};

// P-1 with given bounds.
struct Pminus1 {
  uint64_t b1 = 0;
  uint64_t b2 = 0;  // 0 leaves the choice to us
  double bits = 0;
  uint64_t b2_start = 0;
  Factors known_factors;
  bool operator==(const Pminus1&) const = default;
};

inline constexpr unsigned most_factor_bits = 95;
inline constexpr uint64_t largest_b1 = 1'000'000'000;
inline constexpr uint64_t largest_b2 = 1'000'000'000'000;

struct TrialFactoring {
  double from_bits = 0;
  double to_bits = 0;     // 0 stands for the usual depth
  Factors known_factors;  // to find one of these again is to find nothing
  bool operator==(const TrialFactoring&) const = default;
};

struct Cert {
  uint64_t squarings = 0;
  bool operator==(const Cert&) const = default;
};

using Work = std::variant<Prp, LucasLehmer, Pfactor, Pminus1, TrialFactoring, Cert>;

// Overrides the P-1 bounds of a PRP or Pfactor line; 0 leaves one to us.
struct Bounds {
  uint64_t b1 = 0;
  uint64_t b2 = 0;
  bool operator==(const Bounds&) const = default;
};

struct Assignment {
  uint32_t exponent = 0;
  Work work;
  std::string aid;              // PrimeNet's 32 hex digits, in upper case; empty if there is none
  bool never_register = false;  // the line says N/A in place of an AID
  Bounds bounds;
  bool operator==(const Assignment&) const = default;
};

// PrimeNet holds the exponents up to this one. Work on larger ones belongs to mersenne.ca, and has no AIDs.
inline constexpr uint32_t largest_primenet_exponent = 999'999'999;
inline constexpr uint32_t largest_exponent = uint32_t{1} << 31;  // that gimpsd runs

enum class Site { primenet, mersenne_ca };
inline Site site_of(uint32_t exponent) {
  return exponent > largest_primenet_exponent ? Site::mersenne_ca : Site::primenet;
}

inline bool is_cert(const Assignment& assignment) { return std::holds_alternative<Cert>(assignment.work); }
inline bool awaits_aid(const Assignment& assignment) {
  return assignment.aid.empty() && !assignment.never_register && site_of(assignment.exponent) == Site::primenet;
}

Factors known_factors(const Assignment& assignment);

// The text is not work on a Mersenne number that is within our limits. The message names the cause.
struct BadAssignment : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// The line may well be right, but it is for another program: other work, or another form of number.
struct ForeignWork : BadAssignment {
  using BadAssignment::BadAssignment;
};

// Reads one line, in any of the spellings of the GIMPS programs. The exponent is a prime from 3 to 2^31.
Assignment parse_assignment(std::string_view line);

// The line as every GIMPS program reads it, without a line end.
std::string to_line(const Assignment& assignment);

// The line with another AID, "N/A" or none, and all else as it was spelled. The line must parse.
std::string with_aid(std::string_view line, std::string_view aid);

// For people, as "PRP test of M9973". It holds no AID.
std::string describe(const Assignment& assignment);

// Nothing if gimpsd can run the work; otherwise the reason.
std::optional<std::string> why_not_runnable(const Assignment& assignment);

}  // namespace gimpsd::primenet
