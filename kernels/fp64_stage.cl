// The FP64 stages. A root costs least when it is merged into a butterfly's multiply-adds.
#if !INTEGER

// Level l splits each of 2^l remainders modulo z^(2 size) - c into those modulo z^size - sqrt(c) and z^size + sqrt(c).
INLINE void split_remainders(Z* x, int radix, int level, int direction, Shift shift) {
  const int size = radix >> (level + 1), unturned = (1 << level) / 2;
  Z y[2][8];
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
    y[0][i] = a, y[1][i] = b;
  }
  EACH (i, radix / 2) x[i] = y[0][i], x[i + radix / 2] = y[1][i];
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

// These stages are short enough to be written out whole.
typedef struct {
  int unused;
} StageEnd;
INLINE void end_stage(Z* x, bool may_be_odd, StageEnd end) {}

INLINE StageEnd begin_stage(Z* x, int radix, int direction, const Shift* shifts) {
  EACH (b, butterflies_of_radix(radix))
    shifts ? shifted_dft(x + radix * b, radix, direction, shifts[b]) : dft8(x + 8 * b, direction);
  const StageEnd none = {0};
  return none;
}

// w, or w times the forward root of order 8. The last level of a forward radix 8 used it too.
INLINE Z evaluation_point(Shift shift, int k) {
  return shift.computed ? root(shift, 2 + k) : unfold(root(shift, 2 + k));
}

#endif
