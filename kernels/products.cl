// The point-by-point product, between the forward and the inverse transform of a pair of lines.

enum { ROW_HOLDERS = WIDTH / 8 };  // the work-items that hold points by then

// A multiplier is the forward transform, stored as the work-items hold it.
INLINE size_t in_multiplier(uint g, uint t, int i) { return (size_t)(g * POINTS * ROW_HOLDERS + t) + i * ROW_HOLDERS; }

// What x is multiplied by, unless by itself: y, or y - minus.
typedef struct {
  global const Stored *y, *minus;
} Factor;

INLINE Z factor_at(Factor factor, size_t at, int share) {
  const Z y = load(factor.y, at, share);
  return factor.minus ? sub(y, load(factor.minus, at, share)) : y;
}

// With (a, b) = (Z[K], conj Z[-K]) for one factor and (c, d) for the other, the product has (a c + e, b d + e), where
// e = -(1 + r^K) (a - b) (c - d) / 4. r is the root of order WORDS / 2, so r^K is where the last stage evaluated.
// The odd points take the places of the even ones for a second round.
CALLED_ON_CPU void multiply_points(Z* x, int share, bool is_square, Factor factor, size_t first, Shift shift) {
  ROLLED (round, 2) {
    const Z w = evaluation_point(shift, round);
    EACH (turns, 4) {
      const int i = 2 * turns;
      const Z a = reduce(x[i]), b = reduce(x[i + 8]);
      x[i] = x[i + 1], x[i + 8] = x[i + 9];
      if (is_square) {
        const Z e = times_twist(sqr(sub(a, b)), w, turns);
        x[i + 1] = sqr_add(a, e), x[i + 9] = sqr_add(b, e);
        continue;
      }
      const size_t at = first + (i + round) * ROW_HOLDERS;
      const Z c = factor_at(factor, at, share), d = factor_at(factor, at + 8 * ROW_HOLDERS, share);
      const Z e = times_twist(mul(sub(c, d), as_root(sub(a, b))), w, turns);
      x[i + 1] = mul_add(a, c, e), x[i + 9] = mul_add(b, d, e);
    }
  }
}

INLINE void multiply_by(Z* x, int share, bool is_square, Factor factor, Transform forward, uint g, uint t) {
  const int last = stages(ROW_SHAPE) - 1;
  const Shift shift = shift_of(forward, last, butterfly_of(ROW_SHAPE, last, t, 0));
  multiply_points(x, share, is_square, factor, in_multiplier(g, t, 0), shift);
}

// A multiplier is needed only after the forward transform, and can be on its way meanwhile.
INLINE void fetch_factor(Factor factor, int share, uint g, uint t) {
  if (t >= ROW_HOLDERS) return;
  EACH (k, 2) {
    const size_t at = g * POINTS * ROW_HOLDERS + (k * ROW_HOLDERS + t) * 8;
    fetch(factor.y, at, share);
    if (factor.minus) fetch(factor.minus, at, share);
  }
}
