// The number fields that gimpsd has.
#pragma once

#include <span>
#include <string>

#include "engine/opencl/transform/number_field.h"

namespace gimpsd::opencl {

const NumberField& fp64_field();
const NumberField& integer_field();

// In order of preference on a device that runs all of them well.
std::span<const NumberField* const> all_fields();
const NumberField& field_of(Arithmetic arithmetic);  // of any but `automatic`

// Changes whenever the transform's kernels do, and so tells which stored timings still apply.
std::string hash_of_kernels();

}  // namespace gimpsd::opencl
