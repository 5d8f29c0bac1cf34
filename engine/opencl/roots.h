// The roots of unity of a plan's transforms, for each number type: a table in the layout that its kernels read, and the
// macros that give them the roots of their small transforms.
#pragma once

#include <complex>
#include <string>
#include <vector>

#include "engine/opencl/fields.h"
#include "engine/opencl/steps.h"

namespace gimpsd::opencl {

// For kernels/fp64_roots.cl and kernels/fp64.cl.
std::vector<std::complex<double>> fp64_roots(const Plan& plan, const Steps& steps);
std::string fp64_root_macros(const Plan& plan);

// For kernels/integer_roots.cl and kernels/integer.cl.
std::vector<PackedRoot> integer_roots(const Plan& plan, const Steps& steps);
std::string integer_root_macros(const Plan& plan);

}  // namespace gimpsd::opencl
