// The layout of the IBDWT's weights, which is the same in every number field.
//
// A table with a weight for each word would double a pass's memory traffic. But a word's number is a sum of three
// parts: one for its work-item, one for its column pair, and one for its position in the work-item's runs. So the
// kernels multiply three weights from small tables. The first two are in weight_table(), and the third is in a field's
// RunTable.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/opencl/transform/number_field.h"
#include "engine/opencl/transform/odd_part.h"

namespace gimpsd::opencl {

constexpr uint32_t runs = 8, run = 4;  // RUNS and RUN in kernels/layout/digits.cl

template <typename Item, size_t Words = run>
using ByRunAndWord = std::array<std::array<Item, Words>, runs>;

// An entry for each work-item, and then one for each column pair. The inverse weight of a pair also divides by the
// number of points, by which a transform and its inverse multiply everything.
template <typename Weight>
Bytes weight_table(const Plan& plan, const IrrationalBase& base) {
  const Matrix& matrix = plan.matrix;
  const OddPart odd_part(plan);
  std::vector<Weight> table;
  table.reserve(matrix.column_group() + matrix.columns() / 2);
  for (uint32_t t = 0; t < matrix.column_group(); ++t) table.emplace_back(base, 2 * matrix.columns() * t);
  for (uint32_t g = 0; g < matrix.columns() / 2; ++g) {
    table.emplace_back(base, 2 * odd_part.first_point(2 * g), matrix.points());
  }
  return bytes_of<Weight>(table);
}

}  // namespace gimpsd::opencl
