// The row pass, which is the middle of a product. The columns have already been transformed. This pass finishes the
// forward FFT along the rows, multiplies point by point, and does the inverse FFT along the rows, all without leaving
// the work-group.
//
// Let K be a frequency of the whole transform. It lies in the row of the column frequency k = K mod HEIGHT. The
// pointwise product needs K and -K together (pointwise.cl). So work-group g takes stored row g (layout/matrix.cl) as
// its side 0, and the row of the opposite frequency, conjugated, as its side 1. After the conjugation both sides use
// the same twiddles, and Z[K] and conj Z[-K] end up in the same work-item.
//
// With a third pass, each part of a row counts as a line of its own: line l is part l / HEIGHT of stored row l %
// HEIGHT.
//
// Each component of the points has work-groups of its own. All those of the first come first, so that a multiprocessor
// runs one piece of code at a time, and the pass ends with its shortest tasks.

enum { LINES = HEIGHT * DEPTH, ROW_TASKS = LINES / 2 + 1 };  // for one component

// The operands of one lane's product, out = (in +- other) (y - minus), as in engine/batches.h. `kept` receives
// the first factor as a multiplier. Those that a product lacks are null.
typedef struct {
  global Stored *out, *kept;
  global const Stored *in, *other;
  Multiplicand multiplicand;
  int subtracts_other, is_idle;
} Operands;

INLINE Operands in_place(global Stored* matrix, global const Stored* y) {
  const Operands operands = {matrix, 0, matrix, 0, {y, 0}, 0, 0};
  return operands;
}

// Where those operands lie in their buffers.
typedef struct {
  Slots out, kept, in, other, y, minus;
  uint lanes, subtracts_other;  // Bit 0 is for the even lanes, and bit 1 for the odd.
} OperandSlots;

INLINE bool subtracts_other(OperandSlots slots, uint lane) { return slots.subtracts_other >> lane % 2 & 1; }

INLINE Z sum_or_difference(Z a, Z b, bool subtracts) {
  return subtracts ? sub(reduce(a), reduce(b)) : add(reduce(a), reduce(b));
}

// The index of work-item t's first point, and from that the index of its point d.
INLINE uint first_in_row(uint g, uint t) {
  const uint row = g % HEIGHT, part = g / HEIGHT;
  const uint other_row = opposite_row(row), other_part = (0 - part - (row != 0)) % DEPTH;
  return matrix_index(t % 2 ? other_row : row, (t % 2 ? other_part : part) * WIDTH + t / 2);
}
INLINE size_t in_row(size_t first, int d) { return first + matrix_index(0, first_stage_offset(d)); }

INLINE void prefetch_rows(global const Stored* matrix, int component, uint first, uint t) {
  if (t / 2 % 4 != 0) return;
  EACH (d, RADIX) prefetch_point(matrix, in_row(first, d), component);
}

CALLED_ON_CPU void combine_rows(Z* x, int component, global const Stored* other, bool subtracts, uint first) {
  EACH (d, RADIX) x[d] = sum_or_difference(x[d], load(other, in_row(first, d), component), subtracts);
}

INLINE void load_rows(Z* x, int component, Operands operands, uint g, uint t) {
  const uint first = first_in_row(g, t);
  clear_from(x, ROW_SHAPE, 0);
  if (!holds_points(ROW_SHAPE, 0, t)) return;
  if (operands.other) prefetch_rows(operands.other, component, first, t);
  EACH (d, RADIX) x[d] = load(operands.in, in_row(first, d), component);
  if (operands.other) combine_rows(x, component, operands.other, operands.subtracts_other, first);
  EACH (d, RADIX) x[d] = conj_if(t % 2, x[d]);
}

// The lines of frequency 0 and LINES / 2 are their own opposites, so their work-groups compute them on both sides and
// store one. Side 0 treats its line as frequency +k and side 1 as -k, which leaves different twiddles for the next pass
// to apply. That pass takes the frequencies to run from -LINES / 2 to LINES / 2 - 1, so it needs side 1 of the second
// line.
INLINE void store_rows(global Stored* out, const Z* x, int component, uint g, uint t) {
  if (!holds_points(ROW_SHAPE, 0, t) || g == (t % 2 ? 0 : LINES / 2)) return;
  const uint first = first_in_row(g, t);
  EACH (d, RADIX)
    store_for_carry(out, in_row(first, d), DEPTH == 1 && d == 0 && t / 2 < 2, conj_if(t % 2, x[d]), component);
}

INLINE Transform row_transform(int direction, global const Twiddle* twiddles, uint g) {
  return transform_of(ROW_SHAPE, direction, direction == FORWARD, twiddles, g, 0);
}

INLINE void between_row_transforms(Z* x, int component, Operands operands, bool is_square, Transform forward, uint g,
                                   uint t) {
  const uint later = g + RESIDENT(ROW_GROUP) / 2;
  if (prefetches_next_task(ROW_GROUP) && later < ROW_TASKS)
    prefetch_rows(operands.in, component, first_in_row(later, t), t);
  if (t < ROW_HOLDERS) {
    const size_t first = in_multiplier(g, t, 0);
    if (operands.kept && !operands.is_idle) store_multiplier(operands.kept, x, component, first);
    multiply_points(x, component, is_square, operands.multiplicand, first, last_twiddles(forward, t));
  }
  clear_from(x, ROW_SHAPE, POINTS);
}

// The whole row pass for one component: load, forward FFT, pointwise product, inverse FFT, store.
INLINE void row_component(Operands operands, int component, bool is_square, global const Twiddle* forward_twiddles,
                          global const Twiddle* inverse_twiddles, local Cell* cells, uint g, uint t) {
  const Transform forward = row_transform(FORWARD, forward_twiddles, g),
                  inverse = row_transform(INVERSE, inverse_twiddles, 0);
  Z x[ROW_POINTS];
  if (!is_square) prefetch_multiplier(operands.multiplicand.y, component, g, t);
  if (operands.multiplicand.minus) prefetch_multiplier(operands.multiplicand.minus, component, g, t);
  prefetch_twiddles(forward, t);
  load_rows(x, component, operands, g, t);
  TWO_TRANSFORMS(x, component, cells, forward, inverse, t,
                 between_row_transforms(x, component, operands, is_square, forward, g, recomputed(t, ROW_GROUP)));
  pin_points(x, RADIX, component);
  if (!operands.is_idle) store_rows(operands.out, x, component, recomputed_task(g), recomputed(t, ROW_GROUP));
}

// Each call has a constant for its component, so that the compiler drops the work on the other.
INLINE void row_task(Operands operands, uint component, bool is_square, global const Twiddle* forward_twiddles,
                     global const Twiddle* inverse_twiddles, local Cell* cells, uint g, uint t) {
  if (COMPONENTS > 1 && component == 1)
    return row_component(operands, 1, is_square, forward_twiddles, inverse_twiddles, cells, g, t);
  row_component(operands, 0, is_square, forward_twiddles, inverse_twiddles, cells, g, t);
}
