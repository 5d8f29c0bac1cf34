// The integer stages: the products by the roots, and then a plain DFT. An inverse DFT is the forward one of the points
// in reverse order, so that both directions can run the same instructions.
#if INTEGER

// Puts the points in the order of their roots.
CALLED_ON_CPU void arrange(Z* x, int radix, int direction) {
  Z y[2][ROW_POINTS / 2];  // the even points and the odd ones
  EACH (n, radix) y[n % 2][n / 2] = x[direction == FORWARD ? n : (radix - n) % radix];
  EACH (n, radix) x[n] = radix == 16 ? y[n / 8][n % 8] : y[n % 2][n / 2];
}

CALLED_ON_CPU void apply_first_root(Z* x, global const Root* table, bool has_one) {
  x[0] = has_one ? mul(x[0], *table) : reduce(x[0]);
}
CALLED_ON_CPU void apply_other_roots(Z* x, int radix, global const Root* table) {
  EACH (n, radix - 1) x[n + 1] = mul(x[n + 1], table[(n + 1) * TILE]);
}

CALLED_ON_CPU void eight_point_dft(Z* x) { dft8(x, FORWARD); }

// As an ordinary radix it has a root even for x[0]: a row's twist, or the inverse of the odd factor.
CALLED_ON_CPU void odd_radix_dft(Z* x, global const Root* table) {
  EACH (n, RADIX) {
    const int slot = n % (RADIX / ODD_PART);
    apply_first_root(x + n, table + slot * TILE, ODD_PART == 1 || slot > 0);
  }
  prime_factor_dft(x, FORWARD);
}

// From the DFTs of the even and of the odd points.
CALLED_ON_CPU void join_eights(Z* x) {
  EACH (k, 8) {
    Z a = reduce(x[k]), b = k % 2 ? mul(x[k + 8], sixteenth_roots[16 - k]) : x[k + 8];
    if (k == 4 || k == 6) b = turn(b, FORWARD);
    if (k % 4 == 2) b = reduce(b), b = add(b, turn(b, FORWARD)), eighth_butterfly(&a, &b);
    if (k % 4 != 2) plain_butterfly(&a, &b);
    x[k] = a, x[k + 8] = b;
  }
}

typedef struct {
  int radix;       // 0 if nothing is left to do
  int from_first;  // as a Shift's
  global const Root *first, *second;
} StageEnd;

// Radix 8 and radix 16 both come down to two DFTs of 8 points.
CALLED_ON_CPU void end_stage(Z* x, bool may_be_odd, StageEnd end) {
  if (end.radix == 0) return;
  if (RADIX != 16 && may_be_odd && end.radix == RADIX) return odd_radix_dft(x, end.first);
  apply_first_root(x, end.first, end.from_first);
  apply_first_root(x + 8, end.second, end.from_first || end.radix == 16);
  apply_other_roots(x, 8, end.first), eight_point_dft(x);
  apply_other_roots(x + 8, 8, end.second), eight_point_dft(x + 8);
  if (end.radix == 16) join_eights(x);
  if (may_be_odd) clear_from(x, ROW_SHAPE, POINTS);
}

CALLED_ON_CPU void small_dft(Z* x, int radix, Shift shift) {
  apply_first_root(x, shift.table, shift.from_first), apply_other_roots(x, radix, shift.table);
  radix == 2 ? dft2(x) : radix == 4 ? dft4(x, FORWARD) : eight_point_dft(x);
}

// Only a second stage can have radix 2 or 4. Asking this first spares the compiler the code for them.
INLINE bool has_radix(int radix) { return radix_of(ROW_SHAPE, 1) == radix || radix_of(COLUMN_SHAPE, 1) == radix; }

INLINE StageEnd stage_end(int radix, const Shift* shifts) {
  const StageEnd end = {radix, shifts[0].from_first, shifts[0].table,
                        radix == 8 ? shifts[1].table : shifts[0].table + 8 * TILE};
  return end;
}

INLINE StageEnd begin_stage(Z* x, int radix, int direction, const Shift* shifts) {
  EACH (b, butterflies_of_radix(radix)) arrange(x + radix * b, radix, direction);
  if (shifts && radix >= 8) return stage_end(radix, shifts);
  if (shifts) {
    EACH (b, has_radix(2) && radix == 2 ? 8 : 0) small_dft(x + 2 * b, 2, shifts[b]);
    EACH (b, has_radix(4) && radix == 4 ? 4 : 0) small_dft(x + 4 * b, 4, shifts[b]);
  } else {
    EACH (i, POINTS) x[i] = direction == FORWARD ? reduce(x[i]) : x[i];  // An inverse begins with products.
    eight_point_dft(x), eight_point_dft(x + 8);
  }
  const StageEnd none = {0};
  return none;
}

INLINE void shifted_dft(Z* x, int radix, int direction, Shift shift) {
  arrange(x, radix, direction);
  radix == 16 ? end_stage(x, false, stage_end(16, &shift)) : small_dft(x, radix, shift);
}

INLINE Z evaluation_point(Shift shift, int k) {
  const Z w = mul(from_root(shift.table[TILE]), *shift.line_part);
  return k == 0 ? w : times_half_sqrt2(add(w, turn(w, FORWARD)));
}

#endif
