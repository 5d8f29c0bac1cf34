// How a Lucas-Lehmer test is checked: by computing it twice, or by the Jacobi check, which takes half the time but
// misses half of all errors.
#pragma once

namespace gimpsd {

enum class LucasCheck { twice, jacobi };

constexpr unsigned squarings_per_iteration(LucasCheck check) { return check == LucasCheck::twice ? 2 : 1; }

}  // namespace gimpsd
