// The FP64 stages. A root costs least when it is merged into a butterfly's multiply-adds.
#if !INTEGER

INLINE Root root(Shift shift, int e) {
  const Root entry = shift.table[e * shift.pitch];
  return shift.computed ? times_delta(entry, shift.delta[levels(e + 1)]) : entry;
}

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

INLINE void stage(Z* x, int share, int radix, int direction, const Shift* shifts) {
  EACH (b, POINTS / radix)
    shifts ? shifted_dft(x + radix * b, radix, direction, shifts[b]) : dft8(x + 8 * b, direction);
}

// w, or w times the forward root of order 8. The last level of a forward radix 8 used it too.
INLINE Z evaluation_point(Shift shift, int k) {
  return shift.computed ? root(shift, 2 + k) : unfold(root(shift, 2 + k));
}

#endif
