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

enum { LINES = HEIGHT * DEPTH, ROW_TASKS = LINES / 2 + 1 };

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

INLINE void load_rows(Z* x, int component, global const Stored* in, uint g, uint t) {
  const uint first = first_in_row(g, t);
  clear_from(x, ROW_SHAPE, 0);
  if (!holds_points(ROW_SHAPE, 0, t)) return;
  EACH (d, RADIX) x[d] = conj_if(t % 2, load(in, in_row(first, d), component));
  if (component + 1 < COMPONENTS) prefetch_rows(in, component + 1, first, t);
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

INLINE void between_row_transforms(Z* x, int component, global const Stored* matrix, bool is_square,
                                   Multiplicand multiplicand, Transform forward, uint g, uint t) {
  const uint later = g + RESIDENT(ROW_GROUP) / 2;
  if (prefetches_next_task(ROW_GROUP) && component + 1 == COMPONENTS && later < ROW_TASKS)
    prefetch_rows(matrix, 0, first_in_row(later, t), t);
  if (t < ROW_HOLDERS) multiply_by(x, component, is_square, multiplicand, forward, g, t);
  clear_from(x, ROW_SHAPE, POINTS);
}

// The whole row pass for one component: load, forward FFT, pointwise product, inverse FFT, store.
INLINE void row_component(global Stored* matrix, int component, bool is_square, Multiplicand multiplicand,
                          global const Twiddle* forward_twiddles, global const Twiddle* inverse_twiddles,
                          local Cell* cells, uint g, uint t) {
  if (component >= COMPONENTS) return;
  const Transform forward = row_transform(FORWARD, forward_twiddles, g),
                  inverse = row_transform(INVERSE, inverse_twiddles, 0);
  Z x[ROW_POINTS];
  if (!is_square) prefetch_multiplicand(multiplicand, component, g, t);
  if (component == 0) prefetch_twiddles(forward, t);
  load_rows(x, component, matrix, g, t);
  BOTH_TRANSFORMS(nth, {
    nth_transform(x, component, cells, forward, inverse, nth, t);
    if (nth == 0)
      between_row_transforms(x, component, matrix, is_square, multiplicand, forward, g, recomputed(t, ROW_GROUP));
  })
  pin_points(x, RADIX, component);
  store_rows(matrix, x, component, g, recomputed(t, ROW_GROUP));
}

INLINE void row_task(global Stored* matrix, bool is_square, Multiplicand multiplicand,
                     global const Twiddle* forward_twiddles, global const Twiddle* inverse_twiddles, local Cell* cells,
                     uint g, uint t) {
  stagger(g, ROW_GROUP);
  row_component(matrix, 0, is_square, multiplicand, forward_twiddles, inverse_twiddles, cells, g, t);
  row_component(matrix, 1, is_square, multiplicand, forward_twiddles, inverse_twiddles, cells, g, t);
}

#if ROW_KERNELS

#define ROW_PASS(name, is_square)                                                                                 \
  kernel GROUP_OF(ROW_GROUP) void name(global Stored* matrix, global const Stored* y, global const Stored* minus, \
                                       global const Twiddle* restrict forward_twiddles,                           \
                                       global const Twiddle* restrict inverse_twiddles) {                         \
    local Cell cells[EXCHANGE_CELLS(WIDTH)];                                                                      \
    const Multiplicand multiplicand = {y, minus};                                                                 \
    row_task(matrix, is_square, multiplicand, forward_twiddles, inverse_twiddles, cells, get_group_id(0),         \
             WORK_ITEM(ROW_GROUP));                                                                               \
  }
ROW_PASS(rows_square, true)
ROW_PASS(rows_multiply, false)

// Makes a multiplier: the first half of the row pass, with the result stored for later products.
INLINE void prepare_component(global Stored* multiplier, int component, global const Stored* in,
                              global const Twiddle* twiddles, local Cell* cells, uint g, uint t) {
  if (component >= COMPONENTS) return;
  Z x[ROW_POINTS];
  if (component > 0) synchronize(ROW_GROUP);
  load_rows(x, component, in, g, t);
  transform(x, component, cells, row_transform(FORWARD, twiddles, g), t);
  if (t >= ROW_HOLDERS) return;
  EACH (i, POINTS) store(multiplier, in_multiplier(g, t, i), reduce(x[i]), component);
}

kernel GROUP_OF(ROW_GROUP) void rows_prepare(global Stored* multiplier, global const Stored* in,
                                             global const Twiddle* restrict forward_twiddles) {
  local Cell cells[EXCHANGE_CELLS(WIDTH)];
  const uint g = get_group_id(0), t = WORK_ITEM(ROW_GROUP);
  prepare_component(multiplier, 0, in, forward_twiddles, cells, g, t);
  prepare_component(multiplier, 1, in, forward_twiddles, cells, g, t);
}

#endif
