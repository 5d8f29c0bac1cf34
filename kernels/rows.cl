// The row pass: finishes the forward transform, multiplies point by point, and begins the inverse.
//
// Work-group g takes the line of frequency k in lane 0 and, conjugated, that of frequency -k in lane 1. Both lanes then
// use the same roots, and Z[K] meets conj Z[-K] in one work-item, which is what a product of real sequences needs.
// Line l is the part l / HEIGHT of stored row l % HEIGHT.

enum { LINES = HEIGHT * DEPTH, ROW_TASKS = LINES / 2 + 1, ROW_HOLDERS = WIDTH / 8 };

// Where work-item t finds its first point, and its point d.
INLINE uint first_in_row(uint g, uint t) {
  const uint row = g % HEIGHT, part = g / HEIGHT;
  if (t % 2 == 0) return place(row, part * WIDTH + t / 2);
  return place(opposite_row(row), (0 - part - (row != 0)) % DEPTH * WIDTH + t / 2);
}
INLINE size_t in_row(size_t first, int d) { return first + place(0, d * (WIDTH / RADIX)); }

INLINE Transform forward_rows(Z* x, local Cell* cells, global const Stored* in, global const Root* roots, uint g,
                              uint t) {
  const uint first = first_in_row(g, t);
  EACH (d, RADIX) x[d] = conj_if(t % 2, load(in, in_row(first, d)));
  const Transform forward = {ROW_SHAPE, FORWARD, true, roots, g, 0};
  transform(x, cells, forward, t);
  return forward;
}

// The next pass takes frequencies as signed. Of the two lines that are their own opposites it expects 0 from lane 0,
// and -LINES / 2 from lane 1.
INLINE void inverse_rows(global Stored* out, Z* x, local Cell* cells, global const Root* roots, uint g, uint t) {
  const Transform inverse = {ROW_SHAPE, INVERSE, false, roots, 0, 0};
  transform(x, cells, inverse, t);
  if (g == (t % 2 ? 0 : LINES / 2)) return;
  const uint first = first_in_row(g, t);
  EACH (d, RADIX) store_for_carry(out, in_row(first, d), DEPTH == 1 && d == 0 && t / 2 < 2, conj_if(t % 2, x[d]));
}

// A multiplier is the forward transform, stored as the work-items hold it.
INLINE size_t in_multiplier(uint g, uint t, int i) { return (size_t)(g * POINTS * ROW_HOLDERS + t) + i * ROW_HOLDERS; }

// What x is multiplied by: itself, y, or y - minus.
typedef struct {
  bool is_square;
  global const Stored *y, *minus;
} Factor;

INLINE Z factor_at(Factor factor, size_t at) {
  const Z y = load(factor.y, at);
  return factor.minus ? sub(y, load(factor.minus, at)) : y;
}

// With (a, b) = (Z[K], conj Z[-K]) for one factor and (c, d) for the other, the product has (a c + e, b d + e), where
// e = -(1 + r^K) (a - b) (c - d) / 4. r is the root of order WORDS / 2, so r^K is where the last stage evaluated.
BULKY void multiply_points(Z* x, Factor factor, Transform forward, uint g, uint t) {
  const int last = stages(ROW_SHAPE) - 1;
  const Shift shift = shift_of(forward, last, butterfly_of(ROW_SHAPE, last, t, 0));
  EACH (i, 8) {
    const Z a = reduce(x[i]), b = reduce(x[i + 8]);
    const Root twist = as_root(minus_quarter_of_one_plus(evaluation_point(shift, i)));
    if (factor.is_square) {
      const Z e = mul(sqr(sub(a, b)), twist);
      x[i] = sqr_add(a, e), x[i + 8] = sqr_add(b, e);
      continue;
    }
    const Z c = factor_at(factor, in_multiplier(g, t, i)), d = factor_at(factor, in_multiplier(g, t, i + 8));
    const Z e = mul(mul(sub(a, b), as_root(sub(c, d))), twist);
    x[i] = mul_add(a, c, e), x[i + 8] = mul_add(b, d, e);
  }
}

// A multiplier is needed only after the forward transform, and can be on its way meanwhile.
INLINE void fetch_factor(Factor factor, uint g, uint t) {
  if (factor.is_square || t >= ROW_HOLDERS) return;
  EACH (k, 2) {
    const size_t at = g * POINTS * ROW_HOLDERS + (k * ROW_HOLDERS + t) * 8;
    fetch(factor.y, at);
    if (factor.minus) fetch(factor.minus, at);
  }
}

// A work-group of 512 has a multiprocessor to itself, so memory would idle while it computes. Fetching the lines of the
// task that will follow it there saves a tenth of the pass. With smaller work-groups it only crowds the cache.
INLINE void fetch_next_lines(global const Stored* matrix, uint g, uint t) {
  if (ROW_GROUP < 512 || g + COMPUTE_UNITS >= ROW_TASKS || t / 2 % 4 != 0) return;
  const uint first = first_in_row(g + COMPUTE_UNITS, t);
  EACH (d, RADIX) fetch(matrix, in_row(first, d));
}

INLINE void row_task(global Stored* matrix, Factor factor, global const Root* forward_roots,
                     global const Root* inverse_roots, local Cell* cells, uint g, uint t) {
  Z x[POINTS];
  fetch_factor(factor, g, t);
  const Transform forward = forward_rows(x, cells, matrix, forward_roots, g, t);
  fetch_next_lines(matrix, g, t);
  if (t < ROW_HOLDERS) multiply_points(x, factor, forward, g, t);
  inverse_rows(matrix, x, cells, inverse_roots, g, t);
}

#define ROW_PASS(name, is_square)                                                                                 \
  kernel GROUP_OF(ROW_GROUP) void name(global Stored* matrix, global const Stored* y, global const Stored* minus, \
                                       global const Root* restrict forward_roots,                                 \
                                       global const Root* restrict inverse_roots) {                               \
    local Cell cells[EXCHANGE_CELLS(WIDTH)];                                                                      \
    const Factor factor = {is_square, y, minus};                                                                  \
    row_task(matrix, factor, forward_roots, inverse_roots, cells, get_group_id(0), WORK_ITEM(ROW_GROUP));         \
  }
ROW_PASS(rows_square, true)
ROW_PASS(rows_multiply, false)

kernel GROUP_OF(ROW_GROUP) void rows_prepare(global Stored* multiplier, global const Stored* in,
                                             global const Root* restrict forward_roots) {
  local Cell cells[EXCHANGE_CELLS(WIDTH)];
  const uint g = get_group_id(0), t = WORK_ITEM(ROW_GROUP);
  Z x[POINTS];
  forward_rows(x, cells, in, forward_roots, g, t);
  if (t >= ROW_HOLDERS) return;
  EACH (i, POINTS) store(multiplier, in_multiplier(g, t, i), reduce(x[i]));
}
