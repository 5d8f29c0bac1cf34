// How many bits a plan's words can hold. docs/internals/transform.md has the measurements behind the constants.
#pragma once

#include "engine/opencl/plan.h"

namespace gimpsd::opencl {

// Above this, round-off is likely to spoil a whole test, or a coefficient or a carry to overflow.
double most_bits_per_word(const Plan& plan);
double most_bits_with_short_carries(const Matrix& matrix);

// Below this, what a carry leaves in its last word grows from one squaring to the next.
double least_bits_per_word(const Plan& plan);

}  // namespace gimpsd::opencl
