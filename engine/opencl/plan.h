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

  Shape column_shape() const;
  Shape row_shape() const;
  uint32_t column_group() const { return height / 8; }  // work-items in a work-group
  uint32_t row_group() const { return 2 * width / radix(); }
  uint32_t row_groups() const { return height * depth / 2 + 1; }

  bool operator==(const Matrix&) const = default;
};

// Every matrix that the kernels can transform, by increasing length.
const std::vector<Matrix>& all_matrices();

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

  // A chain runs both passes in the same work-groups.
  bool can_chain() const;
  uint32_t local_bytes() const;
  bool operator==(const Plan&) const = default;
};

// As 2048x2048,carry=32,roots=mixed, and so on for every variant. A third pass makes the matrix 2048x16x2048.
std::string to_string(const Plan& plan);

// The matrices that a plan's first field names: one, or all of a length such as 7.5M. Both throw BadPlan.
std::vector<Matrix> named_matrices(std::string_view text);
// The plan, with whichever variants the text names after its first field.
Plan with_variants(Plan plan, std::string_view text);

}  // namespace gimpsd::opencl
