// The tables of roots of unity for a plan's transforms, in the layout that kernels/transform.cl reads.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "engine/opencl/plan.h"

namespace gimpsd::opencl {

using RootTable = std::vector<std::complex<double>>;
enum class Pass { columns, middle, rows };
enum class Direction { forward, inverse };

RootTable root_table(const Plan& plan, Pass pass, Direction direction);

// The most entries that one line may have of its own for one stage. A larger stage has its roots computed.
uint32_t largest_table(Roots roots);

// exp(2 pi i k / n), more precise than a double.
std::complex<long double> root_of_unity(int64_t k, int64_t n);

}  // namespace gimpsd::opencl
