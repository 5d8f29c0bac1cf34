#include "engine/opencl/passes.h"

#include <algorithm>
#include <climits>

#include "engine/opencl/transform/number_field.h"

namespace gimpsd::opencl {
namespace {

constexpr cl_uint column_arguments = 5;  // those that every column kernel begins with
constexpr cl_int empty_slot = INT_MIN;   // kernels/carry/handoff.cl
constexpr size_t most_steps = 1 << 14;   // on the device at once

Kernel load(const cl::Program& program, const char* name, size_t groups, size_t group_size) {
  return {create<cl::Kernel>("load a kernel", program, name), groups, group_size};
}

}  // namespace

Passes::Passes(Queue& queue, const Programs& programs, const Plan& plan, const IrrationalBase& base)
    : queue_(queue),
      plan_(plan),
      base_(base),
      scratch_(queue.allocate(std::max(size_t{2} * base.length * plan.field->traits.digit_bytes, plan.buffer_bytes()))),
      errors_(queue.allocate(arguments::floats_in_error_record(plan.matrix) * sizeof(cl_float))),
      answer_(queue.allocate(sizeof(uint64_t))),
      carries_(queue.allocate(base.length / 4 * sizeof(cl_long) + plan.matrix.columns() / 2 * sizeof(cl_int))),
      compare_(load(programs.columns, "compare", base.length / 4 / 32, 32)),
      checksum_(load(programs.columns, "checksum", std::min(base.length / 1024, 1024U), 64)) {
  queue_.fill(errors_, 0);
  queue_.fill(carries_, empty_slot);
  load_row_kernels(programs.rows);
  load_column_kernels(programs);
}

cl::Buffer Passes::twiddles(Pass pass, Direction direction) {
  return tables_.emplace_back(queue_.upload(plan_.field->twiddles(plan_, Steps(plan_, pass, direction))));
}

void Passes::load_row_kernels(const cl::Program& program) {
  const Matrix& m = plan_.matrix;
  const cl::Buffer& forward = forward_row_twiddles_ = twiddles(Pass::rows, Direction::forward);
  const cl::Buffer& inverse = inverse_row_twiddles_ = twiddles(Pass::rows, Direction::inverse);
  const auto product = [&](const char* name) {
    return load(program, name, m.row_groups(), plan_.row_group()).with(1, cl::Buffer(), cl::Buffer(), forward, inverse);
  };
  square_ = product("rows_square");
  multiply_ = product("rows_multiply");
  prepare_ = load(program, "rows_prepare", m.row_groups(), plan_.row_group()).with(2, forward);
  if (m.depth == 1) return;
  const size_t groups = size_t{m.height} * m.width / 64;
  middle_forward_ = load(program, "middle_forward", groups, 64).with(2, twiddles(Pass::middle, Direction::forward));
  middle_inverse_ = load(program, "middle_inverse", groups, 64).with(2, twiddles(Pass::middle, Direction::inverse));
}

void Passes::load_column_kernels(const Programs& programs) {
  const Matrix& m = plan_.matrix;
  const cl::Buffer weights = tables_.emplace_back(queue_.upload(plan_.field->weights(plan_, base_)));
  const cl::Buffer forward = twiddles(Pass::columns, Direction::forward),
                   inverse = twiddles(Pass::columns, Direction::inverse);
  const Bytes run_table = plan_.field->run_table(base_);
  const cl::Buffer run_table_buffer = tables_.emplace_back(queue_.upload(run_table));
  const auto columns = [&](const char* name, uint32_t extra_groups = 0) {
    Kernel kernel = load(programs.columns, name, m.columns() / 2 + extra_groups, m.column_group());
    programs.takes_table_by_value ? kernel.with(1, run_table) : kernel.with(1, run_table_buffer);
    return kernel.with(0, arguments::Base(base_)).with(2, weights, forward, inverse);
  };
  import_ = columns("columns_import");
  export_ = columns("columns_export");
  if (plan_.carry == Carry::split) {
    runs_ = queue_.allocate(size_t{base_.length} * plan_.field->traits.digit_bytes);
    carry_out_ = columns("columns_carry_out").with(column_arguments + 2, runs_, carries_, errors_);
    carry_in_ = columns("columns_carry_in").with(column_arguments + 1, runs_, carries_);
  } else {
    unchecked_ = columns("columns_unchecked", 1).with(column_arguments + 2, carries_, errors_);
    checked_ = columns("columns_checked", 1).with(column_arguments + 2, carries_, errors_);
  }
  if (plan_.launch != Launch::chain) return;
  finished_tasks_ = queue_.allocate(sizeof(cl_int));
  steps_ = queue_.allocate(most_steps * sizeof(arguments::Affine));
  const auto chain = [&](const char* name) {
    return columns(name).with(column_arguments + 2, steps_, forward_row_twiddles_, inverse_row_twiddles_, carries_,
                              errors_, finished_tasks_);
  };
  unchecked_chain_ = chain("chain_unchecked");
  checked_chain_ = chain("chain_checked");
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

void Passes::columns(Kernel& fused, const cl::Buffer& x, const Affine& then) {
  const arguments::Affine affine(base_, then);
  if (plan_.carry != Carry::split) return queue_.launch(fused.with(column_arguments, x, affine));
  queue_.launch(carry_out_.with(column_arguments, x, affine));
  queue_.launch(carry_in_.with(column_arguments, x));
}

// A launch should last milliseconds: a card that also drives a display is reset after a few seconds.
void Passes::run_chain(Kernel& chain, const cl::Buffer& x, uint64_t times) {
  const uint64_t longest = std::min((1U << 29) / base_.length, 1024U);
  for (uint64_t done = 0; done < times; done += longest) {
    chain.groups = std::min(times - done, longest) * (square_.groups + unchecked_.groups);
    queue_.fill(finished_tasks_, 0);
    queue_.launch(chain.with(column_arguments, x, static_cast<cl_uint>(done)));
  }
}

void Passes::square_unchecked(const cl::Buffer& x, uint64_t times) {
  if (plan_.launch == Launch::chain) return run_chain(unchecked_chain_, x, times);
  for (; times > 0; --times) rows(square_, x), columns(unchecked_, x, {});
}

void Passes::square(const cl::Buffer& x, std::span<const Affine> steps) {
  // Sending the steps to the device makes it wait, which is not worth it for only a few.
  while (plan_.launch == Launch::chain && steps.size() >= 16) {
    std::vector<arguments::Affine> sent;
    for (const Affine& step : steps.first(std::min(steps.size(), most_steps))) sent.emplace_back(base_, step);
    queue_.write(steps_, std::as_bytes(std::span(sent)));
    run_chain(checked_chain_, x, sent.size());
    steps = steps.subspan(sent.size());
  }
  for (const Affine& step : steps) rows(square_, x), columns(checked_, x, step);
}

void Passes::multiply(const cl::Buffer& x, const cl::Buffer& y, const cl::Buffer& minus, const Affine& then) {
  rows(multiply_.with(1, y, minus), x);
  columns(checked_, x, then);
}

bool Passes::digits_differ(const cl::Buffer& digits_of_two) {
  queue_.fill(answer_, 0);
  queue_.launch(compare_.with(0, arguments::Base(base_), digits_of_two, answer_));
  return queue_.read<cl_uint>(answer_, 1).front() != 0;
}

uint64_t Passes::checksum(const cl::Buffer& buffer, size_t bytes, size_t first_byte) {
  const auto words = [](size_t of_bytes) { return static_cast<cl_uint>(of_bytes / sizeof(cl_uint)); };
  queue_.fill(answer_, 0);
  queue_.launch(checksum_.with(0, buffer, words(first_byte), words(bytes), answer_));
  return queue_.read<uint64_t>(answer_, 1).front();
}

Accuracy Passes::take_accuracy() {
  const std::vector<float> record = queue_.read<float>(errors_, arguments::floats_in_error_record(plan_.matrix));
  queue_.fill(errors_, 0);
  return arguments::accuracy_from(record, plan_.matrix);
}

}  // namespace gimpsd::opencl
