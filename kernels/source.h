#pragma once

#include <string_view>

namespace gimpsd::kernels {

// The OpenCL C of the weighted transform. engine/opencl/program.cpp defines the macros that it expects.
std::string_view transform_source();

// The OpenCL C of trial factoring. engine/opencl/factoring_tasks.cpp defines its macros.
std::string_view factoring_source();

}  // namespace gimpsd::kernels
