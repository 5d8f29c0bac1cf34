// The arithmetics in which a device can multiply, with the names by which users and GIMPS know them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace gimpsd {

// `automatic` leaves the choice to the device. Each of the others is a number field in engine/opencl/fields/.
enum class Arithmetic { automatic, fp64, integer };

struct ArithmeticNames {
  Arithmetic arithmetic;
  std::string_view name;      // in settings, options, plans and checkpoints
  std::string_view fft_type;  // in a result for PrimeNet
};
inline constexpr std::array arithmetics{
    ArithmeticNames{Arithmetic::automatic, "auto", ""},
    ArithmeticNames{Arithmetic::fp64, "fp64", "FP64"},
    ArithmeticNames{Arithmetic::integer, "integer", "M31+M61"},
};

inline std::string_view name_of(Arithmetic arithmetic) { return arithmetics.at(static_cast<size_t>(arithmetic)).name; }

// A name that is not in the list, such as "gmp", gets the entry of `automatic`.
inline const ArithmeticNames& arithmetic_named(std::string_view name) {
  const auto* found = std::ranges::find(arithmetics, name, &ArithmeticNames::name);
  return found == arithmetics.end() ? arithmetics.front() : *found;
}

// The greatest FFT length, in words, that has proved too short for an exponent, by the name of the arithmetic. Each
// arithmetic needs its own entry: 8M words may be too few for FP64 where 4M are enough for the integer NTT.
using TooShort = std::map<std::string, uint64_t, std::less<>>;

// 0 if no length has proved too short in that arithmetic.
inline uint64_t too_short_in(const TooShort& too_short, std::string_view arithmetic) {
  const auto found = too_short.find(arithmetic);
  return found == too_short.end() ? 0 : found->second;
}

}  // namespace gimpsd
