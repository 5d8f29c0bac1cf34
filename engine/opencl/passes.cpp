#include "engine/opencl/passes.h"

#include <algorithm>
#include <climits>

#include "engine/opencl/transform/number_field.h"

namespace gimpsd::opencl {
namespace {

constexpr cl_uint column_arguments = 5;  // those that every column kernel begins with
constexpr cl_int empty_slot = INT_MIN;   // kernels/carry/handoff.cl
constexpr size_t most_steps = 1 << 14;   // on the device at once

size_t divided_up(size_t a, size_t b) { return (a + b - 1) / b; }

// A compute unit is kept busy by 64K words.
size_t lanes_to_fill(const Plan& plan, const DeviceLimits& limits) {
  if (plan.lanes == LaneCount::one) return 1;
  return std::max<size_t>((size_t{limits.compute_units} << 16) / plan.matrix.length() / 2 * 2, 1);
}

// LANE_SLOTS in kernels/carry/handoff.cl
size_t carry_slots(const Matrix& matrix) { return matrix.length() / 2 + divided_up(matrix.columns() / 2, 32) * 32; }

}  // namespace

Passes::Passes(Queue& queue, const Programs& programs, const DeviceLimits& limits, const Plan& plan,
               const IrrationalBase& base)
    : queue_(queue),
      plan_(plan),
      base_(base),
      most_lanes_(lanes_to_fill(plan, limits)),
      row_lanes_(lanes_in_group(plan, limits, plan.row_group())),
      column_lanes_(lanes_in_group(plan, limits, plan.matrix.column_group())),
      scratch_(queue.allocate(std::max(size_t{2} * base.length * plan.field->traits.digit_bytes,
                                       plan.matrix.depth > 1 ? most_lanes_ * plan.buffer_bytes() : 0))),
      errors_(queue.allocate(most_lanes_ * arguments::floats_in_error_record(plan.matrix) * sizeof(cl_float))),
      answer_(queue.allocate(sizeof(uint64_t))),
      carries_(queue.allocate(most_lanes_ * carry_slots(plan.matrix) * sizeof(cl_int))),
      compare_(load_kernel(programs.columns, "compare", base.length / 4 / 32, 32)),
      checksum_(load_kernel(programs.columns, "checksum", std::min(base.length / 1024, 1024U), 64)) {
  queue_.fill(errors_, 0);
  queue_.fill(carries_, empty_slot);
  load_row_kernels(programs.rows);
  load_column_kernels(programs.columns, takes_table_by_value(limits));
}

cl::Buffer Passes::twiddles(Pass pass, Direction direction) {
  return tables_.emplace_back(queue_.upload(plan_.field->twiddles(plan_, Steps(plan_, pass, direction))));
}

void Passes::load_row_kernels(const cl::Program& program) {
  const Matrix& m = plan_.matrix;
  forward_row_twiddles_ = twiddles(Pass::rows, Direction::forward);
  inverse_row_twiddles_ = twiddles(Pass::rows, Direction::inverse);
  const size_t groups = m.row_groups() * plan_.field->traits.component_bytes.size();
  const auto rows = [&](const char* name) {
    return load_kernel(program, name, groups, row_lanes_ * plan_.row_group())
        .with(7, forward_row_twiddles_, inverse_row_twiddles_);
  };
  square_ = rows("rows_square");
  multiply_ = rows("rows_multiply");
  prepare_ = rows("rows_prepare");
  if (m.depth == 1) return;
  const auto middle = [&](const char* name, Direction direction) {
    return load_kernel(program, name, size_t{m.height} * m.width / 64, 64).with(4, twiddles(Pass::middle, direction));
  };
  middle_forward_ = middle("middle_forward", Direction::forward);
  middle_inverse_ = middle("middle_inverse", Direction::inverse);
}

void Passes::load_column_kernels(const cl::Program& program, bool table_by_value) {
  const Matrix& m = plan_.matrix;
  const cl::Buffer weights = tables_.emplace_back(queue_.upload(plan_.field->weights(plan_, base_)));
  const cl::Buffer forward = twiddles(Pass::columns, Direction::forward),
                   inverse = twiddles(Pass::columns, Direction::inverse);
  const Bytes run_table = plan_.field->run_table(base_);
  const cl::Buffer run_table_buffer = table_by_value ? cl::Buffer() : tables_.emplace_back(queue_.upload(run_table));
  const auto columns = [&](const char* name) {
    Kernel kernel = load_kernel(program, name, m.columns() / 2, m.column_group());
    table_by_value ? kernel.with(1, run_table) : kernel.with(1, run_table_buffer);
    return kernel.with(0, arguments::Base(base_)).with(2, weights, forward, inverse);
  };
  const auto fused = [&](const char* name) {
    Kernel kernel = columns(name).with(column_arguments + 4, carries_, errors_);
    return Kernel{kernel.kernel, kernel.groups + 1, column_lanes_ * kernel.group_size};
  };
  import_ = columns("columns_import");
  export_ = columns("columns_export");
  if (plan_.carry == Carry::split) {
    runs_ = queue_.allocate(most_lanes_ * base_.length * plan_.field->traits.digit_bytes);
    carry_out_ = columns("columns_carry_out").with(column_arguments + 4, carries_, errors_, runs_);
    carry_in_ = columns("columns_carry_in").with(column_arguments + 3, carries_, runs_);
  } else {
    checked_ = fused("columns_checked");
    unchecked_ = plan_.lanes == LaneCount::many ? checked_ : fused("columns_unchecked");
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

void Passes::import_digits(ResidueLanes x, const cl::Buffer& digits) {
  queue_.launch(import_.with(column_arguments, buffer_of(x), digits));
}

void Passes::export_digits(const cl::Buffer& digits, uint32_t first_digit, ResidueLanes x) {
  queue_.launch(export_.with(column_arguments, digits, first_digit, buffer_of(x)));
}

// Returns what the row pass is to read: x itself, or `through` once a third pass has put x there.
ResidueSum Passes::before_rows(ResidueLanes through, const ResidueSum& x) {
  if (plan_.matrix.depth == 1) return x;
  const arguments::OperandSlots slots(through, {x}, through.count);
  queue_.launch(middle_forward_.with(0, slots, buffer_of(through), buffer_of(x.x), buffer_of(x.other)), through.count);
  return through;
}

void Passes::set_operands(Kernel& rows, ResidueLanes out, const Product& product, size_t lanes) {
  rows.with(0, arguments::OperandSlots(out, product, lanes), buffer_of(out), buffer_of(product.keep),
            buffer_of(product.x.x), buffer_of(product.x.other), buffer_of(product.by), buffer_of(product.minus));
}

void Passes::after_rows(Kernel& fused, ResidueLanes x, const Affine& then) {
  const cl::Buffer& buffer = buffer_of(x);
  if (plan_.matrix.depth > 1)
    queue_.launch(middle_inverse_.with(0, arguments::OperandSlots(x, {x}, x.count), buffer, buffer, cl::Buffer()),
                  x.count);
  const arguments::Affine affine(base_, then);
  const arguments::Slots slots(x);
  const auto lanes = static_cast<cl_uint>(x.count);
  if (plan_.carry != Carry::split)
    return queue_.launch(fused.with(column_arguments, buffer, slots, lanes, affine), divided_up(lanes, column_lanes_));
  queue_.launch(carry_out_.with(column_arguments, buffer, slots, lanes, affine), lanes);
  queue_.launch(carry_in_.with(column_arguments, buffer, slots, lanes), lanes);
}

void Passes::prepare(MultiplierLanes out, const ResidueSum& x) {
  set_operands(prepare_, {}, {.x = before_rows(ResidueLanes({&scratch_, 0, out.count}), x), .keep = out}, out.count);
  queue_.launch(prepare_, divided_up(out.count, row_lanes_));
}

// A launch should last milliseconds: a card that also drives a display is reset after a few seconds.
void Passes::run_chain(Kernel& chain, ResidueLanes x, uint64_t times) {
  const uint64_t longest = std::min((1U << 29) / base_.length, 1024U);
  for (uint64_t done = 0; done < times; done += longest) {
    chain.groups = std::min(times - done, longest) * (square_.groups + unchecked_.groups);
    queue_.fill(finished_tasks_, 0);
    queue_.launch(chain.with(column_arguments, buffer_of(x), static_cast<cl_uint>(done)));
  }
}

void Passes::square_unchecked(ResidueLanes x, uint64_t times) {
  if (plan_.launch == Launch::chain) return run_chain(unchecked_chain_, x, times);
  set_operands(square_, x, {x}, 1);
  for (; times > 0; --times) before_rows(x, x), queue_.launch(square_), after_rows(unchecked_, x, {});
}

void Passes::square(ResidueLanes x, std::span<const Affine> steps) {
  // Sending the steps to the device makes it wait, which is not worth it for only a few.
  while (plan_.launch == Launch::chain && steps.size() >= 16) {
    std::vector<arguments::Affine> sent;
    for (const Affine& step : steps.first(std::min(steps.size(), most_steps))) sent.emplace_back(base_, step);
    queue_.write(steps_, std::as_bytes(std::span(sent)));
    run_chain(checked_chain_, x, sent.size());
    steps = steps.subspan(sent.size());
  }
  for (const Affine& step : steps) multiply(x, {x}, step);
}

void Passes::multiply(ResidueLanes out, const Product& product, const Affine& then) {
  Kernel& rows = product.by ? multiply_ : square_;
  Product of_rows = product;
  of_rows.x = before_rows(out, product.x);
  set_operands(rows, out, of_rows, out.count);
  queue_.launch(rows, divided_up(out.count, row_lanes_));
  after_rows(checked_, out, then);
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
  const std::vector<float> record =
      queue_.read<float>(errors_, most_lanes_ * arguments::floats_in_error_record(plan_.matrix));
  queue_.fill(errors_, 0);
  return arguments::accuracy_from(record, plan_.matrix);
}

}  // namespace gimpsd::opencl
