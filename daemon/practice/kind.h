// What the practice server knows about each kind of work. kinds/ has one implementation for each kind.
//
// These are written from the protocol and use none of the client's descriptors (primenet/kind.h), so that the two check
// each other. A request that breaks a rule throws std::invalid_argument.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>

#include "daemon/practice/parameters.h"
#include "primenet/result.h"

namespace gimpsd::practice {

class KindRules {
 public:
  virtual ~KindRules() = default;

  // Whether a worker with this work preference may be given the assignment.
  virtual bool suits_preference(const primenet::Assignment& assignment, unsigned preference) const = 0;
  // The lines of a reply to `ga` that depend on the kind.
  virtual std::string assignment_fields(const primenet::Assignment& assignment) const = 0;
  // The work that an `ra` names. Returns nothing if the work type is not of this kind, or cannot be registered.
  virtual std::optional<primenet::Work> work_to_register(unsigned work_type, const Parameters& in) const = 0;

  // Whether an assignment of this kind can yield a result of that kind.
  virtual bool can_yield(primenet::WorkKind result_kind) const = 0;
  // Whether such a result, which has found no factor, ends the assignment.
  virtual bool is_closed_by(const primenet::Assignment& assignment, const primenet::Result& result) const = 0;

  // Checks that the parameters of an `ar` agree with its JSON line.
  virtual void expect_agreement(const Parameters& in, const primenet::Result& result) const = 0;
  // The kind's name under the checksum, and its three values there, joined by semicolons. Returns nothing if results of
  // this kind have no checksum.
  struct ChecksumPart {
    std::string kind;
    std::string values;
  };
  virtual std::optional<ChecksumPart> checksum_part(const std::string& line) const = 0;
  // Whether the result can be true. It repeats the work with GMP if that takes no more than a moment.
  virtual bool is_plausible(const primenet::Result& result) const = 0;
};

const KindRules& rules_of(primenet::WorkKind kind);

// ---- Helpers for the implementations

inline constexpr uint32_t largest_repeated_test = 20'000;

inline std::string unless_zero(uint64_t number) { return number > 0 ? std::to_string(number) : ""; }
inline std::string listed(const primenet::Factors& factors) { return fmt::to_string(fmt::join(factors, ",")); }

// The number must be given as A b^n + c = 2^n - 1. In `ra` the last parameter is spelled C.
inline void expect_mersenne_form(const Parameters& in, const std::string& constant_name = "c") {
  in.expect("A", "1");
  in.expect("b", "2");
  in.expect(constant_name, "-1");
}

}  // namespace gimpsd::practice
