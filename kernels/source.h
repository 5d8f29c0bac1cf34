#pragma once

#include <string_view>

namespace gimpsd::kernels {

// The OpenCL C of the transform, in each number field. engine/opencl/program.cpp defines the macros that it expects.
std::string_view fp64_source();
std::string_view integer_source();

// The OpenCL C of trial factoring. engine/opencl/factoring_tasks.cpp defines its macros.
std::string_view factoring_source();

}  // namespace gimpsd::kernels
