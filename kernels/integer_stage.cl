// The integer stages: the products by the roots, and then a plain DFT.
#if INTEGER

INLINE void dft16(Z* x) {
  Z even[8], odd[8];
  EACH (k, 8) even[k] = x[2 * k], odd[k] = x[2 * k + 1];
  dft8(even, FORWARD), dft8(odd, FORWARD);
  EACH (k, 8) {
    Z a = reduce(even[k]), b = k % 2 ? mul(odd[k], sixteenth_roots[16 - k]) : odd[k];
    if (k == 4 || k == 6) b = turn(b, FORWARD);
    if (k % 4 == 2) b = reduce(b), b = add(b, turn(b, FORWARD)), eighth_butterfly(&a, &b);
    if (k % 4 != 2) plain_butterfly(&a, &b);
    x[k] = a, x[k + 8] = b;
  }
}

// A root has two factors if it is computed, and none if the shift is 1.
CALLED_ON_CPU void forward_dft(Z* x, int radix, global const Root* table, global const Root* delta, uint pitch,
                               int factors) {
  ROLLED (k, factors) {
    global const Root* root = k == 0 ? table : delta;
    EACH (n, radix - 1) x[n + 1] = mul(x[n + 1], *root), root += k == 0 ? pitch : 1;
  }
  x[0] = reduce(x[0]);
  if (radix == 2) dft2(x);
  if (radix == 4) dft4(x, FORWARD);
  if (radix == 8) dft8(x, FORWARD);
  if (radix == 16) dft16(x);
  if (radix == RADIX && RADIX != 16) prime_factor_dft(x, FORWARD);
}

// The shifts of a work-item's one or two butterflies.
typedef struct {
  global const Root *table, *delta, *second_table, *second_delta;
  int pitch, factors;
} Shifts;

INLINE Shifts shifts_of(Shift a, Shift b) {
  const Shifts shifts = {a.table, a.delta, b.table, b.delta, a.pitch, a.computed ? 2 : 1};
  return shifts;
}

INLINE void eight_and_eight(Z* x, Shifts s) {
  ROLLED (b, 2) {
    forward_dft(x, 8, b == 0 ? s.table : s.second_table, b == 0 ? s.delta : s.second_delta, s.pitch, s.factors);
    EACH (n, 8) swap(x + n, x + 8 + n);
  }
}
ROUTINE(two_eights, Shifts, eight_and_eight(x, with))
ROUTINE(one_sixteen, Shifts, forward_dft(x, 16, with.table, with.delta, with.pitch, with.factors))
ROUTINE(one_odd, Shifts, forward_dft(x, RADIX, with.table, with.delta, with.pitch, with.factors))

// The inverse of a DFT is the forward one, read backwards.
INLINE void read_in_direction(Z* x, int radix, int direction) {
  EACH (k, direction == INVERSE ? (radix - 1) / 2 : 0) swap(x + k + 1, x + radix - 1 - k);
}

INLINE void shifted_dft(Z* x, int radix, int direction, Shift shift) {
  forward_dft(x, radix, shift.table, shift.delta, shift.pitch, shift.computed ? 2 : 1);
  read_in_direction(x, radix, direction);
}

CALLED_ON_CPU void stage(Z* x, int share, int radix, int direction, const Shift* shifts) {
  EACH (b, radix == 2 ? 8 : 0) shifted_dft(x + 2 * b, 2, direction, shifts[b]);
  EACH (b, radix == 4 ? 4 : 0) shifted_dft(x + 4 * b, 4, direction, shifts[b]);
  if (radix < 8) return;
  const Shifts none = {0, 0, 0, 0, 0, 0};
  EACH (i, shifts ? 0 : POINTS) x[i] = i % 8 ? reduce(x[i]) : x[i];
  if (radix == 8) two_eights(x, share, shifts ? shifts_of(shifts[0], shifts[1]) : none);
  if (radix == 16) one_sixteen(x, share, shifts_of(shifts[0], shifts[0]));
  if (radix == RADIX && RADIX != 16) {
    // No weight can undo the growth by an odd factor. The inverse's roots do, for all points but this one.
    if (direction == INVERSE) x[0] = scale(INVERSE_OF_ODD_GROWTH, x[0]);
    one_odd(x, share, shifts_of(shifts[0], shifts[0]));
  }
  EACH (b, POINTS / radix) read_in_direction(x + radix * b, radix, direction);
}

INLINE Z evaluation_point(Shift shift, int k) {
  const Z entry = from_root(shift.table[0]), w = shift.computed ? mul(entry, shift.delta[0]) : reduce(entry);
  return k == 0 ? w : times_half_sqrt2(add(w, turn(w, FORWARD)));
}

#endif
