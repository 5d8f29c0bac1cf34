// Launches the kernels of a plan, and owns the twiddles, weights and scratch buffers that they need for one exponent.
//
// A product is the row pass followed by the column pass, and each pass reads and writes all points once. A third pass
// adds two more launches around the rows, and a split carry one more to the columns.
#pragma once

#include "engine/opencl/program.h"
#include "engine/opencl/queue.h"
#include "engine/opencl/transform/arguments.h"
#include "engine/opencl/transform/steps.h"

namespace gimpsd::opencl {

class Passes {
 public:
  Passes(Queue& queue, const Programs& programs, const Plan& plan, const IrrationalBase& base);

  void import_digits(const cl::Buffer& residue, const cl::Buffer& digits);
  void export_digits(const cl::Buffer& digits, uint32_t first_digit, const cl::Buffer& residue);
  void prepare(const cl::Buffer& multiplier, const cl::Buffer& residue);

  void square_unchecked(const cl::Buffer& x, uint64_t times);
  // These two check their round-off. square() does one squaring for each step. multiply() does x <- x (y - minus), or x
  // <- x y if `minus` is an empty handle.
  void square(const cl::Buffer& x, std::span<const Affine> steps);
  void multiply(const cl::Buffer& x, const cl::Buffer& y, const cl::Buffer& minus, const Affine& then);

  bool digits_differ(const cl::Buffer& digits_of_two);
  uint64_t checksum(const cl::Buffer& buffer, size_t bytes, size_t first_byte = 0);
  Accuracy take_accuracy();

  // Free for the caller's use between products. It holds the digits of two numbers, or a residue.
  const cl::Buffer& scratch() const { return scratch_; }

 private:
  cl::Buffer twiddles(Pass pass, Direction direction);
  void load_row_kernels(const cl::Program& program);
  void load_column_kernels(const Programs& programs);
  void rows(Kernel& kernel, const cl::Buffer& x);
  void columns(Kernel& fused, const cl::Buffer& x, const Affine& then);
  void run_chain(Kernel& chain, const cl::Buffer& x, uint64_t times);

  Queue& queue_;
  Plan plan_;
  IrrationalBase base_;
  std::vector<cl::Buffer> tables_;  // Kernels do not keep their arguments alive.
  cl::Buffer scratch_, errors_, answer_, carries_, runs_, finished_tasks_, steps_, forward_row_twiddles_,
      inverse_row_twiddles_;
  Kernel square_, multiply_, prepare_, middle_forward_, middle_inverse_;
  Kernel import_, export_, unchecked_, checked_, carry_out_, carry_in_, unchecked_chain_, checked_chain_, compare_,
      checksum_;
};

}  // namespace gimpsd::opencl
