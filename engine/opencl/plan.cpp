#include "engine/opencl/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/algorithm/string/predicate.hpp>
#include <ranges>

#include "engine/device.h"

namespace gimpsd::opencl {
namespace {

template <typename Choice, size_t Count>
struct Variant {
  std::string_view key;
  Choice Plan::* member;
  std::array<std::string_view, Count> names;  // in the order of Choice

  std::string text(size_t choice) const { return fmt::format("{}={}", key, names[choice]); }
};

void for_each_variant(const auto& visit) {
  visit(Variant<Carry, 3>{"carry", &Plan::carry, {"32", "64", "split"}});
  visit(Variant<Roots, 3>{"roots", &Plan::roots, {"computed", "mixed", "table"}});
  visit(Variant<Exchange, 2>{"exchange", &Plan::exchange, {"whole", "halves"}});
  visit(Variant<Launch, 2>{"launch", &Plan::launch, {"pass", "chain"}});
  visit(Variant<Code, 2>{"code", &Plan::code, {"portable", "vendor"}});
  visit(Variant<Numbers, 2>{"arithmetic", &Plan::numbers, {"fp64", "integer"}});
}

std::string name_of(const Matrix& m) {
  return m.depth == 1 ? fmt::format("{}x{}", m.height, m.width) : fmt::format("{}x{}x{}", m.height, m.depth, m.width);
}

bool has_length(const Matrix& m, std::string_view text) {
  return text == std::to_string(m.length()) || boost::iequals(text, fmt::format("{}K", m.length() / 0x1p10)) ||
         boost::iequals(text, fmt::format("{}M", m.length() / 0x1p20));
}

}  // namespace

uint32_t Matrix::radix() const { return width * 16 / std::bit_ceil(width); }

uint32_t Matrix::odd_factor() const { return width >> std::countr_zero(width); }

// kernels/matrix.cl leaves four spare columns.
uint32_t Matrix::buffer_points() const { return std::max(height * (columns() + 4), multiplier_points()); }

// Radix 8 comes first, so that a work-item has both lanes at the carry. Radix 16 comes last, so that neighbouring
// work-items store whole sectors.
Shape Matrix::column_shape() const {
  Shape shape;
  for (uint32_t rest = height / 8; rest > 1; rest /= shape.front()) shape.insert(shape.begin(), std::min(rest, 16U));
  shape.insert(shape.begin(), 8);
  return shape;
}

const std::vector<Matrix>& all_matrices() {
  static const std::vector<Matrix> matrices = [] {
    constexpr uint64_t most_points = 1 << 27;  // beyond which kernels/digits.cl cannot tell fractions apart
    std::vector<Matrix> all;
    for (uint32_t height = 8; height <= 4096; height *= 2) {
      for (uint32_t depth = 1; depth <= 16; depth *= 2) {
        for (uint32_t unit = 8; unit <= 256; unit *= 2) {
          for (uint32_t width = 9 * unit; width <= 16 * unit; width += unit) {
            if (uint64_t{height} * depth * width <= most_points) all.push_back({height, depth, width});
          }
        }
      }
    }
    std::ranges::stable_sort(all, {}, &Matrix::length);
    return all;
  }();
  return matrices;
}

// Radix 8 comes last, so that a work-item has both lanes at the product. After radix 9 only 9 work-items in 16 would
// hold points, so integers take radix 18 if two stages are left. FP64 gains from it only at one width: narrower rows do
// better in a chain, which needs groups of a power of two, and wider ones would spill.
Shape Plan::row_shape() const {
  const bool takes_18 = numbers == Numbers::integer ? matrix.radix() == 9 && matrix.width > 144 : matrix.width == 1152;
  const uint32_t first = takes_18 ? 18 : matrix.radix();
  Shape shape{8};
  for (uint32_t rest = matrix.width / first / 8; rest > 1; rest /= shape.front()) {
    shape.insert(shape.begin(), std::min(rest, 16U));
  }
  shape.insert(shape.begin(), first);
  return shape;
}

uint32_t Plan::row_group() const { return 2 * matrix.width / std::min(row_radix(), 16U); }

// A stage between the first and the last takes over the roots that are left.
uint32_t Plan::odd_part() const {
  return numbers == Numbers::integer && row_shape().size() > 2 ? matrix.odd_factor() : 1;
}

bool Plan::can_chain() const {
  return matrix.depth == 1 && matrix.column_group() == row_group() && carry != Carry::split;
}

uint32_t Plan::local_bytes() const {
  const uint32_t cells = 2 * std::max(matrix.height, (matrix.width + 15) / 16 * 16);
  return cells * (exchange == Exchange::whole ? 16 : 8);
}

std::string to_string(const Plan& plan) {
  std::string text = name_of(plan.matrix);
  for_each_variant([&](const auto& variant) { text += "," + variant.text(static_cast<size_t>(plan.*variant.member)); });
  return text.substr(0, text.find(",arithmetic=fp64"));
}

std::vector<Matrix> named_matrices(std::string_view text) {
  text = text.substr(0, text.find(','));
  std::vector<Matrix> named;
  std::ranges::copy_if(all_matrices(), std::back_inserter(named),
                       [&](const Matrix& m) { return boost::iequals(text, name_of(m)) || has_length(m, text); });
  if (named.empty()) {
    throw BadPlan(fmt::format(
        "there is no plan \"{}\": name a length of 9 to 16 times a power of two, as 7.5M, or a matrix, as 2048x1920",
        text));
  }
  return named;
}

Plan with_variants(Plan plan, std::string_view text) {
  for (const auto field : text | std::views::split(',') | std::views::drop(1)) {
    const std::string_view wanted(field.begin(), field.end());
    std::vector<std::string> known;
    bool found = false;
    for_each_variant([&]<typename Choice, size_t Count>(const Variant<Choice, Count>& variant) {
      for (size_t choice = 0; choice < Count; ++choice) {
        if (!boost::iequals(known.emplace_back(variant.text(choice)), wanted)) continue;
        plan.*variant.member = static_cast<Choice>(choice);
        found = true;
      }
    });
    if (!found) {
      throw BadPlan(fmt::format("a plan has no variant \"{}\"; there are {}", wanted, fmt::join(known, ", ")));
    }
  }
  return plan;
}

}  // namespace gimpsd::opencl
