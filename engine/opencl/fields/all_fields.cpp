#include "engine/opencl/fields/all_fields.h"

#include <algorithm>
#include <array>

#include "engine/math/hash.h"

namespace gimpsd::opencl {

std::span<const NumberField* const> all_fields() {
  static const std::array fields{&fp64_field(), &integer_field()};
  static_assert(fields.size() + 1 == arithmetics.size(), "each arithmetic but `automatic` needs a field");
  static_assert(std::ranges::is_sorted(arithmetics, {}, &ArithmeticNames::arithmetic), "name_of() needs this order");
  return fields;
}

const NumberField& field_of(Arithmetic arithmetic) {
  return **std::ranges::find(all_fields(), arithmetic,
                             [](const NumberField* field) { return field->traits.arithmetic; });
}

std::string hash_of_kernels() {
  std::string text;
  for (const NumberField* field : all_fields()) text += field->kernel_source();
  return md5_hex(text);
}

}  // namespace gimpsd::opencl
