// The row pass: finishes the forward transform, multiplies point by point, and begins the inverse.
//
// Work-group g takes the line of frequency k in lane 0 and, conjugated, that of frequency -k in lane 1. Both lanes then
// use the same roots, and Z[K] meets conj Z[-K] in one work-item, which is what a product of real sequences needs.
// Line l is the part l / HEIGHT of stored row l % HEIGHT.

enum { LINES = HEIGHT * DEPTH, ROW_TASKS = LINES / 2 + 1 };

// Where work-item t finds its first point, and its point d.
INLINE uint first_in_row(uint g, uint t) {
  const uint row = g % HEIGHT, part = g / HEIGHT;
  const uint other_row = opposite_row(row), other_part = (0 - part - (row != 0)) % DEPTH;
  return place(t % 2 ? other_row : row, (t % 2 ? other_part : part) * WIDTH + t / 2);
}
INLINE size_t in_row(size_t first, int d) { return first + place(0, first_stage_offset(d)); }

INLINE void fetch_lines(global const Stored* matrix, int share, uint first, uint t) {
  if (t / 2 % 4 != 0) return;
  EACH (d, RADIX) fetch(matrix, in_row(first, d), share);
}

INLINE void load_lines(Z* x, int share, global const Stored* in, uint g, uint t) {
  const uint first = first_in_row(g, t);
  clear_from(x, ROW_SHAPE, 0);
  if (!holds_points(ROW_SHAPE, 0, t)) return;
  EACH (d, RADIX) x[d] = conj_if(t % 2, load(in, in_row(first, d), share));
  if (share + 1 < SHARES) fetch_lines(in, share + 1, first, t);
}

// The next pass takes frequencies as signed. Of the two lines that are their own opposites it expects 0 from lane 0,
// and -LINES / 2 from lane 1.
INLINE void store_lines(global Stored* out, const Z* x, int share, uint g, uint t) {
  if (!holds_points(ROW_SHAPE, 0, t) || g == (t % 2 ? 0 : LINES / 2)) return;
  const uint first = first_in_row(g, t);
  EACH (d, RADIX)
    store_for_carry(out, in_row(first, d), DEPTH == 1 && d == 0 && t / 2 < 2, conj_if(t % 2, x[d]), share);
}

INLINE Transform row_transform(int direction, global const Root* roots, uint g) {
  const Transform f = {ROW_SHAPE, direction, direction == FORWARD, roots, g, 0};
  return f;
}

INLINE void between_row_legs(Z* x, int share, global const Stored* matrix, bool is_square, Factor factor,
                             Transform forward, uint g, uint t) {
  const uint later = g + RESIDENT(ROW_GROUP) / 2;
  if (fetches_ahead(ROW_GROUP) && share + 1 == SHARES && later < ROW_TASKS)
    fetch_lines(matrix, 0, first_in_row(later, t), t);
  if (t < ROW_HOLDERS) multiply_by(x, share, is_square, factor, forward, g, t);
  clear_from(x, ROW_SHAPE, POINTS);
}

INLINE void row_share(global Stored* matrix, int share, bool is_square, Factor factor, global const Root* forward_roots,
                      global const Root* inverse_roots, local Cell* cells, uint g, uint t) {
  if (share >= SHARES) return;
  const Transform forward = row_transform(FORWARD, forward_roots, g),
                  inverse = row_transform(INVERSE, inverse_roots, 0);
  Z x[ROW_POINTS];
  if (!is_square) fetch_factor(factor, share, g, t);
  if (share == 0) fetch_roots(forward, t);
  load_lines(x, share, matrix, g, t);
  BOTH_LEGS(leg, {
    transform_leg(x, share, cells, forward, inverse, leg, t);
    if (leg == 0) between_row_legs(x, share, matrix, is_square, factor, forward, g, afresh(t, ROW_GROUP));
  })
  store_lines(matrix, x, share, g, afresh(t, ROW_GROUP));
}

INLINE void row_task(global Stored* matrix, bool is_square, Factor factor, global const Root* forward_roots,
                     global const Root* inverse_roots, local Cell* cells, uint g, uint t) {
  stagger(g, ROW_GROUP);
  row_share(matrix, 0, is_square, factor, forward_roots, inverse_roots, cells, g, t);
  row_share(matrix, 1, is_square, factor, forward_roots, inverse_roots, cells, g, t);
}

#if ROW_KERNELS

#define ROW_PASS(name, is_square)                                                                                    \
  kernel GROUP_OF(ROW_GROUP) void name(global Stored* matrix, global const Stored* y, global const Stored* minus,    \
                                       global const Root* restrict forward_roots,                                    \
                                       global const Root* restrict inverse_roots) {                                  \
    local Cell cells[EXCHANGE_CELLS(WIDTH)];                                                                         \
    const Factor factor = {y, minus};                                                                                \
    row_task(matrix, is_square, factor, forward_roots, inverse_roots, cells, get_group_id(0), WORK_ITEM(ROW_GROUP)); \
  }
ROW_PASS(rows_square, true)
ROW_PASS(rows_multiply, false)

INLINE void prepare_share(global Stored* multiplier, int share, global const Stored* in, global const Root* roots,
                          local Cell* cells, uint g, uint t) {
  if (share >= SHARES) return;
  Z x[ROW_POINTS];
  if (share > 0) synchronize(ROW_GROUP);
  load_lines(x, share, in, g, t);
  transform(x, share, cells, row_transform(FORWARD, roots, g), t);
  if (t >= ROW_HOLDERS) return;
  EACH (i, POINTS) store(multiplier, in_multiplier(g, t, i), reduce(x[i]), share);
}

kernel GROUP_OF(ROW_GROUP) void rows_prepare(global Stored* multiplier, global const Stored* in,
                                             global const Root* restrict forward_roots) {
  local Cell cells[EXCHANGE_CELLS(WIDTH)];
  const uint g = get_group_id(0), t = WORK_ITEM(ROW_GROUP);
  prepare_share(multiplier, 0, in, forward_roots, cells, g, t);
  prepare_share(multiplier, 1, in, forward_roots, cells, g, t);
}

#endif
