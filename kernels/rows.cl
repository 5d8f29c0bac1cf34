// The row pass: finishes the forward transform, multiplies point by point, and begins the inverse.
//
// Work-group g takes the line of frequency k in lane 0 and, conjugated, that of frequency -k in lane 1. Both lanes then
// use the same roots, and Z[K] meets conj Z[-K] in one work-item, which is what a product of real sequences needs.
// Line l is the part l / HEIGHT of stored row l % HEIGHT.

enum { LINES = HEIGHT * DEPTH, ROW_TASKS = LINES / 2 + 1, ROW_HOLDERS = WIDTH / 8 };
typedef enum { SQUARE, MULTIPLY, MULTIPLY_BY_DIFFERENCE } Product;

// Where work-item t finds its first point; the others follow at a distance of WIDTH / RADIX columns.
INLINE uint first_in_row(uint g, uint t) {
  const uint row = g % HEIGHT, part = g / HEIGHT;
  if (t % 2 == 0) return place(row, part * WIDTH + t / 2);
  return place(opposite_row(row), (0 - part - (row != 0)) % DEPTH * WIDTH + t / 2);
}

INLINE Transform forward_rows(Z* x, local Cell* cells, global const Z* in, global const Z* roots, uint g, uint t) {
  in += first_in_row(g, t);
  EACH (d, RADIX) x[d] = conj_if(t % 2, load(in + place(0, d * (WIDTH / RADIX))));
  const Transform forward = {ROW_SHAPE, FORWARD, true, roots, g, 0};
  transform(x, cells, forward, t);
  return forward;
}

// The next pass takes frequencies as signed. Of the two lines that are their own opposites it expects 0 from lane 0,
// and -LINES / 2 from lane 1.
INLINE void inverse_rows(global Z* out, Z* x, local Cell* cells, global const Z* roots, uint g, uint t) {
  const Transform inverse = {ROW_SHAPE, INVERSE, false, roots, 0, 0};
  transform(x, cells, inverse, t);
  if (g == (t % 2 ? 0 : LINES / 2)) return;
  out += first_in_row(g, t);
  EACH (d, RADIX) {
    store_for_carry(out + place(0, d * (WIDTH / RADIX)), DEPTH == 1 && d == 0 && t / 2 < 2, conj_if(t % 2, x[d]));
  }
}

// A multiplier is the forward transform, stored as the work-items hold it.
INLINE uint in_multiplier(uint g, uint t, int i) { return (g * POINTS + i) * ROW_HOLDERS + t; }

// r^K for the frequency K of x[i], where r is the root of order WORDS / 2. The last level of butterflies used it too.
INLINE Z root_at_frequency(Transform forward, uint t, int i) {
  const int last = stages(ROW_SHAPE) - 1;
  const Shift shift = shift_of(forward, last, butterfly_of(ROW_SHAPE, last, t, 0));
  Z w = shift.computed ? root(shift, 2 + i % 2) : unfold(root(shift, 2 + i % 2));
  EACH (quarter, i / 2) w = turn(w, FORWARD);
  return w;
}

// With (a, b) = (Z[K], conj Z[-K]) for one factor and (c, d) for the other, the product has (a c + e, b d + e), where
// e = -(1 + r^K) (a - b) (c - d) / 4.
INLINE void multiply_points(Z* x, Product product, global const Z* y, global const Z* minus, Transform forward, uint g,
                            uint t) {
  EACH (i, 8) {
    const Z a = x[i], b = x[i + 8], twist = minus_quarter_of_one_plus(root_at_frequency(forward, t, i));
    if (product == SQUARE) {
      const Z e = mul(sqr(sub(a, b)), twist);
      x[i] = sqr_add(a, e), x[i + 8] = sqr_add(b, e);
      continue;
    }
    const uint at_c = in_multiplier(g, t, i), at_d = in_multiplier(g, t, i + 8);
    Z c = load(y + at_c), d = load(y + at_d);
    if (product == MULTIPLY_BY_DIFFERENCE) c = sub(c, load(minus + at_c)), d = sub(d, load(minus + at_d));
    const Z e = mul(mul(sub(a, b), sub(c, d)), twist);
    x[i] = mul_add(a, c, e), x[i + 8] = mul_add(b, d, e);
  }
}

// A work-group of 512 has a multiprocessor to itself, so memory would idle while it computes. Fetching the lines of the
// task that will follow it there saves a tenth of the pass. With smaller work-groups it only crowds the cache.
INLINE void fetch_next_lines(global const Z* matrix, uint g, uint t) {
  if (ROW_GROUP < 512 || g + COMPUTE_UNITS >= ROW_TASKS || t / 2 % 4 != 0) return;
  matrix += first_in_row(g + COMPUTE_UNITS, t);
  EACH (d, RADIX) fetch_ahead(matrix + place(0, d * (WIDTH / RADIX)));
}

INLINE void row_task(global Z* matrix, Product product, global const Z* y, global const Z* minus,
                     global const Z* forward_roots, global const Z* inverse_roots, local Cell* cells, uint g, uint t) {
  Z x[POINTS];
  const Transform forward = forward_rows(x, cells, matrix, forward_roots, g, t);
  fetch_next_lines(matrix, g, t);
  if (t < ROW_HOLDERS) multiply_points(x, product, y, minus, forward, g, t);
  inverse_rows(matrix, x, cells, inverse_roots, g, t);
}

#define ROW_PASS(name, product)                                                                                      \
  kernel GROUP_OF(ROW_GROUP) void name(global Z* matrix, global const Z* y, global const Z* minus,                   \
                                       global const Z* restrict forward_roots,                                       \
                                       global const Z* restrict inverse_roots) {                                     \
    local Cell cells[EXCHANGE_CELLS(WIDTH)];                                                                         \
    row_task(matrix, product, y, minus, forward_roots, inverse_roots, cells, get_group_id(0), WORK_ITEM(ROW_GROUP)); \
  }
ROW_PASS(rows_square, SQUARE)
ROW_PASS(rows_multiply, MULTIPLY)
ROW_PASS(rows_multiply_by_difference, MULTIPLY_BY_DIFFERENCE)

kernel GROUP_OF(ROW_GROUP) void rows_prepare(global Z* multiplier, global const Z* in,
                                             global const Z* restrict forward_roots) {
  local Cell cells[EXCHANGE_CELLS(WIDTH)];
  const uint g = get_group_id(0), t = WORK_ITEM(ROW_GROUP);
  Z x[POINTS];
  forward_rows(x, cells, in, forward_roots, g, t);
  if (t >= ROW_HOLDERS) return;
  EACH (i, POINTS) store(multiplier + in_multiplier(g, t, i), x[i]);
}
