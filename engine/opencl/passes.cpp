#include "engine/opencl/passes.h"

#include <algorithm>
#include <climits>

namespace gimpsd::opencl {
namespace {

constexpr cl_uint column_arguments = 5;  // those that every column kernel begins with
constexpr cl_int empty_box = INT_MIN;    // kernels/shuttle.cl

Kernel load(const cl::Program& program, const char* name, size_t groups, size_t group_size) {
  return {create<cl::Kernel>("load a kernel", program, name), groups, group_size};
}

}  // namespace

Passes::Passes(Queue& queue, const cl::Program& program, const Plan& plan, const IrrationalBase& base)
    : queue_(queue),
      plan_(plan),
      base_(base),
      scratch_(queue.allocate(buffer_bytes())),
      watch_(queue.allocate(sizeof(arguments::Watch) + plan.matrix.columns() / 2 * sizeof(arguments::SquaredRoundoff))),
      answer_(queue.allocate(sizeof(uint64_t))),
      carries_(queue.allocate(base.length / 4 * sizeof(cl_long))),
      compare_(load(program, "compare", base.length / 4 / 32, 32)),
      checksum_(load(program, "checksum", std::min(base.length / 1024, 1024U), 64)) {
  queue_.fill(watch_, 0);
  queue_.fill(carries_, empty_box);
  load_row_kernels(program);
  load_column_kernels(program);
}

size_t Passes::buffer_bytes() const {
  const size_t matrix_words = size_t{plan_.matrix.height} * (plan_.matrix.columns() + 4) * 4;  // kernels/matrix.cl
  return std::max<size_t>(matrix_words, multiplier_words()) * sizeof(cl_uint);
}

cl::Buffer Passes::roots(Pass pass, Direction direction) {
  return tables_.emplace_back(queue_.upload(root_table(plan_, pass, direction)));
}

void Passes::load_row_kernels(const cl::Program& program) {
  const Matrix& m = plan_.matrix;
  const cl::Buffer& forward = forward_row_roots_ = roots(Pass::rows, Direction::forward);
  const cl::Buffer& inverse = inverse_row_roots_ = roots(Pass::rows, Direction::inverse);
  const auto product = [&](const char* name) {
    return load(program, name, m.row_groups(), m.row_group()).with(1, cl::Buffer(), cl::Buffer(), forward, inverse);
  };
  square_ = product("rows_square");
  multiply_ = product("rows_multiply");
  multiply_by_difference_ = product("rows_multiply_by_difference");
  prepare_ = load(program, "rows_prepare", m.row_groups(), m.row_group()).with(2, forward);
  if (m.depth == 1) return;
  const size_t groups = size_t{m.height} * m.width / 64;
  middle_forward_ = load(program, "middle_forward", groups, 64).with(2, roots(Pass::middle, Direction::forward));
  middle_inverse_ = load(program, "middle_inverse", groups, 64).with(2, roots(Pass::middle, Direction::inverse));
}

void Passes::load_column_kernels(const cl::Program& program) {
  const Matrix& m = plan_.matrix;
  const cl::Buffer weights = tables_.emplace_back(queue_.upload(arguments::weight_table(base_, m)));
  const cl::Buffer forward = roots(Pass::columns, Direction::forward),
                   inverse = roots(Pass::columns, Direction::inverse);
  const auto columns = [&](const char* name, uint32_t extra_groups = 0) {
    return load(program, name, m.columns() / 2 + extra_groups, m.column_group())
        .with(0, arguments::Base(base_), arguments::Places(base_), weights, forward, inverse);
  };
  import_ = columns("columns_import");
  export_ = columns("columns_export");
  if (plan_.carry == Carry::split) {
    runs_ = queue_.allocate(base_.length * sizeof(cl_int));
    carry_out_ = columns("columns_carry_out").with(column_arguments + 2, runs_, carries_, watch_);
    carry_in_ = columns("columns_carry_in").with(column_arguments + 1, runs_, carries_);
  } else {
    quick_ = columns("columns_quick", 1).with(column_arguments + 2, carries_, watch_);
    careful_ = columns("columns_careful", 1).with(column_arguments + 2, carries_, watch_);
  }
  if (plan_.launch != Launch::chain) return;
  finished_tasks_ = queue_.allocate(sizeof(cl_int));
  chain_ = columns("square_chain")
               .with(column_arguments + 1, forward_row_roots_, inverse_row_roots_, carries_, watch_, finished_tasks_);
}

void Passes::import_digits(const cl::Buffer& residue, const cl::Buffer& digits) {
  queue_.launch(import_.with(column_arguments, residue, digits));
}

void Passes::export_digits(const cl::Buffer& digits, uint32_t first_digit, const cl::Buffer& residue) {
  queue_.launch(export_.with(column_arguments, digits, first_digit, residue));
}

void Passes::prepare(const cl::Buffer& multiplier, const cl::Buffer& residue) {
  const bool has_middle = plan_.matrix.depth > 1;
  if (has_middle) queue_.launch(middle_forward_.with(0, scratch_, residue));
  queue_.launch(prepare_.with(0, multiplier, has_middle ? scratch_ : residue));
}

void Passes::rows(Kernel& kernel, const cl::Buffer& x) {
  const bool has_middle = plan_.matrix.depth > 1;
  if (has_middle) queue_.launch(middle_forward_.with(0, x, x));
  queue_.launch(kernel.with(0, x));
  if (has_middle) queue_.launch(middle_inverse_.with(0, x, x));
}

void Passes::rows_square(const cl::Buffer& x) { rows(square_, x); }
void Passes::rows_multiply(const cl::Buffer& x, const cl::Buffer& y) { rows(multiply_.with(1, y), x); }
void Passes::rows_multiply_by_difference(const cl::Buffer& x, const cl::Buffer& a, const cl::Buffer& b) {
  rows(multiply_by_difference_.with(1, a, b), x);
}

void Passes::columns(const cl::Buffer& x, const Affine& then, bool careful) {
  const arguments::Affine affine(base_, then);
  if (plan_.carry == Carry::split) {
    queue_.launch(carry_out_.with(column_arguments, x, affine));
    queue_.launch(carry_in_.with(column_arguments, x));
    return;
  }
  queue_.launch((careful ? careful_ : quick_).with(column_arguments, x, affine));
}

void Passes::square_unwatched(const cl::Buffer& x, uint64_t times) {
  // A launch should last milliseconds: a card that also drives a display is reset after a few seconds.
  const uint32_t longest_chain = std::min((1U << 29) / base_.length, 1024U);
  while (times > 0) {
    if (plan_.launch == Launch::chain) {
      const uint64_t count = std::min<uint64_t>(times, longest_chain);
      chain_.groups = count * (square_.groups + quick_.groups);
      queue_.fill(finished_tasks_, 0);
      queue_.launch(chain_.with(column_arguments, x));
      times -= count;
    } else {
      rows_square(x);
      columns(x, {}, false);
      --times;
    }
  }
}

bool Passes::digits_differ(const cl::Buffer& digits_of_two) {
  queue_.fill(answer_, 0);
  queue_.launch(compare_.with(0, arguments::Base(base_), digits_of_two, answer_));
  return queue_.read<cl_uint>(answer_, 1).front() != 0;
}

uint64_t Passes::checksum(const cl::Buffer& buffer, uint32_t words) {
  queue_.fill(answer_, 0);
  queue_.launch(checksum_.with(0, buffer, words, answer_));
  return queue_.read<uint64_t>(answer_, 1).front();
}

Accuracy Passes::take_accuracy() {
  const arguments::Watch watch = queue_.read<arguments::Watch>(watch_, 1).front();
  const auto samples = queue_.read<arguments::SquaredRoundoff>(watch_, plan_.matrix.columns() / 2, sizeof watch);
  queue_.fill(watch_, 0);
  if (watch.gave_up != 0) throw DeviceError("a work-group waited in vain for another");
  return arguments::accuracy_from(watch, samples);
}

}  // namespace gimpsd::opencl
