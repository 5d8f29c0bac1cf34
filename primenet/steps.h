// A line can ask for several things in turn: trial factoring level by level, then P-1, then a test. Each is a step,
// with a job and a result of its own. After a step the line is rewritten to say what is left, unless a factor has ended
// it. So the step to take is always the first, and follows from the line alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "primenet/assignment.h"
#include "primenet/result.h"

namespace gimpsd::primenet {

enum class WorkKind { trial_factoring, p_minus_1, prp, lucas_lehmer, cert };

// Of the first step.
WorkKind kind_of(const Assignment& assignment);
WorkKind kind_of(const Result& result);
// "TF", "P-1", "PRP", "LL" or "CERT".
std::string_view worktype(WorkKind kind);

// As describe(), but naming the first step if others follow: "P-1 factoring before the PRP test of M9973".
std::string describe_step(const Assignment& assignment);

// What a first step of trial factoring searches: 2^from < f < 2^to. It is one level, or all those that take a moment.
struct BitRange {
  unsigned from = 0;
  unsigned to = 0;
  bool operator==(const BitRange&) const = default;
};
BitRange bit_range(const Assignment& assignment);

// What a first step of P-1 is told.
struct Pminus1Terms {
  Bounds bounds;
  double bits = 0;
  double tests_saved = 1;
};
Pminus1Terms p_minus_1_terms(const Assignment& assignment);

// The line before each of its steps, if no factor is found. The first is the line as it is.
std::vector<Assignment> steps(const Assignment& assignment);

// The line once its first step has given this result. Nothing if that ends the assignment.
std::optional<Assignment> what_remains(const Assignment& assignment, const Result& result);

}  // namespace gimpsd::primenet
