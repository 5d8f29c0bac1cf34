// OpenCL 1.2 through the Khronos header, with the device's failures as DeviceError.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <new>
#include <string>

#include "engine/engine.h"

namespace gimpsd::opencl {

inline void check(cl_int status, const char* action) {
  if (status >= 0) return;
  if (status == CL_OUT_OF_HOST_MEMORY) throw std::bad_alloc();
  const bool no_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_INVALID_BUFFER_SIZE;
  throw DeviceError(std::string("cannot ") + action + ": " + (no_memory ? "out of device memory, " : "") +
                    "OpenCL error " + std::to_string(status));
}

// Constructs an OpenCL object whose constructor's last argument receives the status.
template <typename Object>
Object create(const char* action, const auto&... arguments) {
  cl_int status = CL_SUCCESS;
  Object object(arguments..., &status);
  check(status, action);
  return object;
}

}  // namespace gimpsd::opencl
