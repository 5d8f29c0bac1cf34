// A plan's kernels with their tables, ready for one exponent. Each call is one trip through memory, or two with a
// third pass or a split carry. A product is rows_*() and then columns().
#pragma once

#include "engine/opencl/arguments.h"
#include "engine/opencl/queue.h"
#include "engine/opencl/roots.h"

namespace gimpsd::opencl {

class Passes {
 public:
  Passes(Queue& queue, const cl::Program& program, const Plan& plan, const IrrationalBase& base);

  // What a buffer needs to hold a residue, a multiplier, or the digits of two numbers.
  size_t buffer_bytes() const;
  uint32_t multiplier_words() const { return plan_.matrix.row_groups() * plan_.matrix.width * 8; }

  void import_digits(const cl::Buffer& residue, const cl::Buffer& digits);
  void export_digits(const cl::Buffer& digits, uint32_t first_digit, const cl::Buffer& residue);
  void prepare(const cl::Buffer& multiplier, const cl::Buffer& residue);

  void square_unwatched(const cl::Buffer& x, uint64_t times);

  // Each spoils x until columns(x) has made it the product. Only a careful carry is watched and applies `then`.
  void rows_square(const cl::Buffer& x);
  void rows_multiply(const cl::Buffer& x, const cl::Buffer& y);
  void rows_multiply_by_difference(const cl::Buffer& x, const cl::Buffer& a, const cl::Buffer& b);
  void columns(const cl::Buffer& x, const Affine& then, bool careful);

  bool digits_differ(const cl::Buffer& digits_of_two);
  uint64_t checksum(const cl::Buffer& buffer, uint32_t words);
  Accuracy take_accuracy();

  // Free for the caller's use between products.
  const cl::Buffer& scratch() const { return scratch_; }

 private:
  cl::Buffer roots(Pass pass, Direction direction);
  void load_row_kernels(const cl::Program& program);
  void load_column_kernels(const cl::Program& program);
  void rows(Kernel& kernel, const cl::Buffer& x);

  Queue& queue_;
  Plan plan_;
  IrrationalBase base_;
  std::vector<cl::Buffer> tables_;  // Kernels do not keep their arguments alive.
  cl::Buffer scratch_, watch_, answer_, carries_, runs_, finished_tasks_, forward_row_roots_, inverse_row_roots_;
  Kernel square_, multiply_, multiply_by_difference_, prepare_, middle_forward_, middle_inverse_;
  Kernel import_, export_, quick_, careful_, carry_out_, carry_in_, chain_, compare_, checksum_;
};

}  // namespace gimpsd::opencl
