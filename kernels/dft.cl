// Transforms of at most 16 points, in one work-item's registers, with input and output in natural order.

INLINE void dft2(Z* x) {
  const Z sum = add(x[0], x[1]);
  x[1] = sub(x[0], x[1]), x[0] = sum;
}

INLINE void dft4(Z* x, int direction) {
  const Z a = add(x[0], x[2]), b = sub(x[0], x[2]), c = add(x[1], x[3]), d = turn(sub(x[1], x[3]), direction);
  x[0] = add(a, c), x[1] = add(b, d), x[2] = sub(a, c), x[3] = sub(b, d);
}

INLINE void dft8(Z* x, int direction) {
  Z even[4] = {x[0], x[2], x[4], x[6]}, odd[4] = {x[1], x[3], x[5], x[7]};
  dft4(even, direction), dft4(odd, direction);
  const Z first = add(odd[1], turn(odd[1], direction)), third = sub(turn(odd[3], direction), odd[3]);
  const Z second = turn(odd[2], direction);
  x[0] = add(even[0], odd[0]), x[4] = sub(even[0], odd[0]);
  x[1] = scale_add(HALF_SQRT2, first, even[1]), x[5] = scale_add(-HALF_SQRT2, first, even[1]);
  x[2] = add(even[2], second), x[6] = sub(even[2], second);
  x[3] = scale_add(HALF_SQRT2, third, even[3]), x[7] = scale_add(-HALF_SQRT2, third, even[3]);
}

// For an odd n that divides RADIX. Outputs k and n - k share a sum of cosine terms and a sum of sine terms.
INLINE void odd_dft(Z* x, int n, int direction) {
  const Z first = x[0];
  Z sum[7], difference[7];
  EACH (j, n / 2) {
    sum[j] = add(x[j + 1], x[n - 1 - j]), difference[j] = turn(sub(x[j + 1], x[n - 1 - j]), direction);
    x[0] = add(x[0], sum[j]);
  }
  EACH (k, n / 2) {
    const Part sine = radix_roots[(k + 1) * (RADIX / n)].y;  // factored out of the sine terms
    Z even = first, odd = difference[0];
    EACH (j, n / 2) {
      const int e = (j + 1) * (k + 1) % n * (RADIX / n);
      even = scale_add(radix_roots[e].x, sum[j], even);
      if (j > 0 && e > 0) odd = scale_add(radix_roots[e].y / sine, difference[j], odd);
    }
    x[k + 1] = scale_add(sine, odd, even), x[n - 1 - k] = scale_add(-sine, odd, even);
  }
}

// For RADIX = A B with coprime factors, which needs no roots between the two steps (Good and Thomas).
INLINE void prime_factor_dft(Z* x, int direction) {
  enum { A = RADIX == 15 ? 3 : RADIX == 16 ? 1 : RADIX & -RADIX, B = RADIX / A };
  Z grid[A][B];
  EACH (j, B) {
    Z column[4];
    EACH (i, A) column[i] = x[(B * i + A * j) % RADIX];
    if (A == 2) dft2(column);
    if (A == 3) odd_dft(column, 3, direction);
    if (A == 4) dft4(column, direction);
    EACH (i, A) grid[i][j] = column[i];
  }
  EACH (i, A) odd_dft(grid[i], B, direction);
  EACH (k, RADIX) x[k] = grid[k % A][k % B];
}

INLINE bool is_power_of_two(int n) { return (n & (n - 1)) == 0; }
INLINE int levels(int radix) { return (radix > 1) + (radix > 2) + (radix > 4) + (radix > 8); }

// The roots that a transform needs to evaluate its input at w times the roots of unity of order `radix`.
// A power of two has radix / 2 of them: for each level l, the first half (or the only one) of the 2^l-th roots of
// w^(radix / 2) in order of their angle. The other half are those turned. Any other radix has w, w^2, w^3 and so on.
typedef struct {
  global const Z* table;  // root e is table[e pitch]; folded for a power of two, unless computed
  int pitch;
  bool computed;  // then each root of level l is still to be multiplied by 1 + delta[l]
  global const Z* delta;
} Shift;

INLINE int root_count(int radix) { return is_power_of_two(radix) ? radix / 2 : radix - 1; }

INLINE Z root(Shift shift, int e) {
  const Z entry = shift.table[e * shift.pitch];
  return shift.computed ? mul_add(entry, shift.delta[levels(e + 1)], entry) : entry;
}

// Level l splits each of 2^l remainders modulo z^(2 size) - c into those modulo z^size - sqrt(c) and z^size + sqrt(c).
INLINE void split_remainders(Z* x, int radix, int level, int direction, Shift shift) {
  const int size = radix >> (level + 1), unturned = (1 << level) / 2;
  Z y[16];
  EACH (i, radix / 2) {
    const int k = i / size, at = i + k * size;
    const bool turned = level > 0 && k >= unturned;
    const Z w = root(shift, turned ? k : unturned + k);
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

// x[k] <- the sum over n of x[n] (w r^k)^n, where r is the direction's root of unity of order `radix`.
INLINE void shifted_dft(Z* x, int radix, int direction, Shift shift) {
  if (is_power_of_two(radix)) {
    EACH (level, 4) {
      if (level < levels(radix)) split_remainders(x, radix, level, direction, shift);
    }
  } else {
    EACH (n, RADIX - 1) x[n + 1] = mul(x[n + 1], root(shift, n));
    prime_factor_dft(x, direction);
  }
}
