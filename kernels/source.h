#pragma once

#include <string_view>

namespace gimpsd::kernels {

// The OpenCL C of the weighted transform. engine/opencl/program.cpp defines the macros that it expects.
std::string_view transform_source();

}  // namespace gimpsd::kernels
