// A plan is one way to run the weighted transform: the shape of its matrix, and a variant of each kernel.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gimpsd::opencl {

// The radices of one transform's stages, as kernels/shape.cl describes them.
using Shape = std::vector<uint32_t>;

// The words, taken in pairs, form `height` rows of `depth` parts of `width` points.
struct Matrix {
  uint32_t height = 0;  // a power of two from 8 to 4096
  uint32_t depth = 1;   // 1, or the radix of a third pass: 2, 4, 8 or 16
  uint32_t width = 0;   // a radix from 9 to 16, times a power of two from 8 to 256

  uint32_t columns() const { return depth * width; }
  uint32_t points() const { return height * columns(); }
  uint32_t length() const { return 2 * points(); }  // in words
  uint32_t radix() const;
  uint32_t odd_factor() const;

  Shape column_shape() const;
  uint32_t column_group() const { return height / 8; }  // work-items in a work-group
  uint32_t row_groups() const { return height * depth / 2 + 1; }

  // What a multiplier takes, and what holds either that or a residue.
  uint32_t multiplier_points() const { return 2 * row_groups() * width; }
  uint32_t buffer_points() const;

  bool operator==(const Matrix&) const = default;
};

// Every matrix that the kernels can transform, by increasing length.
const std::vector<Matrix>& all_matrices();

enum class Numbers { fp64, integer };         // the type that kernels/number.cl describes
enum class Carry { bits32, bits64, split };   // fused at either width, or in a kernel of its own
enum class Roots { computed, mixed, table };  // from least memory traffic to least round-off
enum class Exchange { whole, halves };        // `halves` needs half the local memory
enum class Launch { pass, chain };            // a launch for each pass, or one for many squarings
enum class Code { portable, vendor };         // whether kernels/vendor.cl may use what the device's maker offers

struct Plan {
  Matrix matrix;
  Carry carry = Carry::split;
  Roots roots = Roots::computed;
  Exchange exchange = Exchange::halves;
  Launch launch = Launch::pass;
  Code code = Code::portable;
  Numbers numbers = Numbers::fp64;

  // Modulo 2^31 - 1 there are no roots of order 5 or 13.
  bool has_roots() const { return numbers == Numbers::fp64 || 16 * 9 * 7 * 11 % matrix.radix() == 0; }
  Shape row_shape() const;
  uint32_t row_radix() const { return row_shape().front(); }
  uint32_t row_group() const;
  // The odd factor where it is a dimension of its own, as kernels/odd_part.cl describes, and otherwise 1.
  uint32_t odd_part() const;
  // A chain runs both passes in the same work-groups.
  bool can_chain() const;
  uint32_t local_bytes() const;
  uint32_t point_bytes() const { return numbers == Numbers::fp64 ? 16 : 24; }
  uint32_t digit_bytes() const { return numbers == Numbers::fp64 ? 4 : 8; }
  size_t buffer_bytes() const { return size_t{matrix.buffer_points()} * point_bytes(); }
  bool operator==(const Plan&) const = default;
};

// As 2048x2048,carry=32,roots=mixed, and so on for every variant. A third pass makes the matrix 2048x16x2048.
// The arithmetic is named only if it is not FP64.
std::string to_string(const Plan& plan);

// The matrices that a plan's first field names: one, or all of a length such as 7.5M. Both throw BadPlan.
std::vector<Matrix> named_matrices(std::string_view text);
// The plan, with whichever variants the text names after its first field.
Plan with_variants(Plan plan, std::string_view text);

}  // namespace gimpsd::opencl
