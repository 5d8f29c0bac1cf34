// A plan's kernels with their tables, ready for one exponent. Each pass is one trip through memory, or two with a
// third pass or a split carry. A product is rows() and then columns().
#pragma once

#include "engine/opencl/arguments.h"
#include "engine/opencl/program.h"
#include "engine/opencl/queue.h"
#include "engine/opencl/steps.h"

namespace gimpsd::opencl {

class Passes {
 public:
  Passes(Queue& queue, const Programs& programs, const Plan& plan, const IrrationalBase& base);

  void import_digits(const cl::Buffer& residue, const cl::Buffer& digits);
  void export_digits(const cl::Buffer& digits, uint32_t first_digit, const cl::Buffer& residue);
  void prepare(const cl::Buffer& multiplier, const cl::Buffer& residue);

  void square_unwatched(const cl::Buffer& x, uint64_t times);
  // These are watched. There is a squaring for each step, and x <- x (y - minus) unless `minus` is empty.
  void square(const cl::Buffer& x, std::span<const Affine> steps);
  void multiply(const cl::Buffer& x, const cl::Buffer& y, const cl::Buffer& minus, const Affine& then);

  bool digits_differ(const cl::Buffer& digits_of_two);
  uint64_t checksum(const cl::Buffer& buffer, size_t bytes, size_t first_byte = 0);
  Accuracy take_accuracy();

  // Free for the caller's use between products. It holds the digits of two numbers, or a residue.
  const cl::Buffer& scratch() const { return scratch_; }

 private:
  cl::Buffer roots(Pass pass, Direction direction);
  void load_row_kernels(const cl::Program& program);
  template <typename Places>
  void load_column_kernels(const cl::Program& program);
  void rows(Kernel& kernel, const cl::Buffer& x);
  void columns(Kernel& fused, const cl::Buffer& x, const Affine& then);
  void run_chain(Kernel& chain, const cl::Buffer& x, uint64_t times);

  Queue& queue_;
  Plan plan_;
  IrrationalBase base_;
  std::vector<cl::Buffer> tables_;  // Kernels do not keep their arguments alive.
  cl::Buffer scratch_, watch_, answer_, carries_, runs_, finished_tasks_, steps_, forward_row_roots_,
      inverse_row_roots_;
  Kernel square_, multiply_, prepare_, middle_forward_, middle_inverse_;
  Kernel import_, export_, quick_, careful_, carry_out_, carry_in_, quick_chain_, careful_chain_, compare_, checksum_;
};

}  // namespace gimpsd::opencl
