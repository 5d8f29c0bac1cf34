// One stage of a transform: a small DFT whose input is first multiplied by the powers of a root w, its shift.
//
// shifted_dft sets x[k] to the sum over n of x[n] (w r^k)^n, where r is the direction's root of unity of order `radix`.

INLINE bool is_power_of_two(int n) { return (n & (n - 1)) == 0; }
INLINE int levels(int radix) { return (radix > 1) + (radix > 2) + (radix > 4) + (radix > 8); }
INLINE bool merges_roots(int radix) { return MERGED_ROOTS && is_power_of_two(radix); }

// The roots of a stage are w, w^2, w^3 and so on. Merged, there are radix / 2 of them: for each level l, the first half
// (or the only one) of the 2^l-th roots of w^(radix / 2) in order of their angle. The other half are those turned.
typedef struct {
  global const Root* table;  // root e is table[e pitch]; folded if merged, unless computed
  int pitch;
  bool computed;  // then each root is still to be multiplied by its delta; merged roots of one level share theirs
  global const Root* delta;
} Shift;

INLINE int root_count(int radix) { return merges_roots(radix) ? radix / 2 : radix - 1; }
INLINE int delta_count(int radix) { return merges_roots(radix) ? levels(radix) : radix - 1; }

INLINE Root root(Shift shift, int e) {
  const Root entry = shift.table[e * shift.pitch];
  return shift.computed ? times_delta(entry, shift.delta[MERGED_ROOTS ? levels(e + 1) : e]) : entry;
}

#if MERGED_ROOTS

// Level l splits each of 2^l remainders modulo z^(2 size) - c into those modulo z^size - sqrt(c) and z^size + sqrt(c).
INLINE void split_remainders(Z* x, int radix, int level, int direction, Shift shift) {
  const int size = radix >> (level + 1), unturned = (1 << level) / 2;
  Z y[16];
  EACH (i, radix / 2) {
    const int k = i / size, at = i + k * size;
    const bool turned = level > 0 && k >= unturned;
    const Root w = root(shift, turned ? k : unturned + k);
    Z a = x[at], b = turned ? turn(x[at + size], direction) : x[at + size];
    if (shift.computed) {
      butterfly(&a, &b, w);
    } else {
      folded_butterfly(&a, &b, w);
    }
    y[i] = a, y[i + radix / 2] = b;
  }
  EACH (i, radix) x[i] = y[i];
}

INLINE void binary_dft(Z* x, int radix, int direction, Shift shift) {
  EACH (level, 4) {
    if (level < levels(radix)) split_remainders(x, radix, level, direction, shift);
  }
}

INLINE void shifted_dft(Z* x, int radix, int direction, Shift shift) {
  if (is_power_of_two(radix)) return binary_dft(x, radix, direction, shift);
  EACH (n, RADIX - 1) x[n + 1] = mul(x[n + 1], root(shift, n));
  prime_factor_dft(x, direction);
}

// w, or w times the forward root of order 8. The last level of a forward radix 8 used it too.
INLINE Z first_evaluation_point(Shift shift, int k) {
  return shift.computed ? root(shift, 2 + k) : unfold(root(shift, 2 + k));
}

#else

INLINE void dft16(Z* x, int direction) {
  Z even[8], odd[8];
  EACH (k, 8) even[k] = x[2 * k], odd[k] = x[2 * k + 1];
  dft8(even, direction), dft8(odd, direction);
  EACH (k, 8) {
    Z a = reduce(even[k]), b = k % 2 ? mul(odd[k], sixteenth_roots[direction * k & 15]) : odd[k];
    if (k == 4 || k == 6) b = turn(b, direction);
    if (k % 4 == 2) b = reduce(b), b = add(b, turn(b, direction)), eighth_butterfly(&a, &b);
    if (k % 4 != 2) plain_butterfly(&a, &b);
    x[k] = a, x[k + 8] = b;
  }
}

BULKY void shifted_dft(Z* x, int radix, int direction, Shift shift) {
  x[0] = reduce(x[0]);
  EACH (n, radix - 1) x[n + 1] = mul(x[n + 1], root(shift, n));
  if (radix == 2) dft2(x);
  if (radix == 4) dft4(x, direction);
  if (radix == 8) dft8(x, direction);
  if (radix == 16) dft16(x, direction);
  if (radix == RADIX && RADIX != 16) prime_factor_dft(x, direction);
}

INLINE Z first_evaluation_point(Shift shift, int k) {
  const Z w = from_root(root(shift, 0));
  return k == 0 ? w : times_half_sqrt2(add(w, turn(w, FORWARD)));
}

#endif

// w r^k for a forward radix 8.
INLINE Z evaluation_point(Shift shift, int k) {
  Z w = first_evaluation_point(shift, k % 2);
  EACH (quarter, k / 2) w = turn(w, FORWARD);
  return w;
}
