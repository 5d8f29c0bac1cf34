// Plans as text, in the form that `--plan` takes and the log shows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/opencl/transform/plan.h"

namespace gimpsd::opencl {

// As 2048x2048,carry=32,roots=mixed, and so on for every variant. A third pass makes the matrix 2048x16x2048.
// The arithmetic is named only if it is not FP64.
std::string to_string(const Plan& plan);

// The matrices that a plan's first field names: one, or all of a length such as 7.5M. Both throw BadPlan.
std::vector<Matrix> named_matrices(std::string_view text);
// The plan, with whichever variants the text names after its first field.
Plan with_variants(Plan plan, std::string_view text);

}  // namespace gimpsd::opencl
