// The roots of unity of a plan's transforms: tables in the layout that kernels/transform.cl reads, and constants.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/opencl/plan.h"

namespace gimpsd::opencl {

enum class Pass { columns, middle, rows };
enum class Direction { forward, inverse };

std::vector<std::byte> root_table(const Plan& plan, Pass pass, Direction direction);

// The most entries that one line may have of its own for one stage. A larger stage has its roots computed.
uint32_t largest_table(const Plan& plan);

// The macros that give the number type's file the roots of its small transforms.
std::string root_macros(const Plan& plan);

}  // namespace gimpsd::opencl
