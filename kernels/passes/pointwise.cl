// The pointwise product, which the row pass does between its forward and its inverse transform.

enum { ROW_HOLDERS = WIDTH / 8 };  // the work-items that hold points by then

// The index of x[i] in a multiplier, which is the complete forward transform, stored as the work-items hold it.
INLINE size_t in_multiplier(uint g, uint t, int i) { return (size_t)(g * POINTS * ROW_HOLDERS + t) + i * ROW_HOLDERS; }

// What x is multiplied by, unless by itself: y, or y - minus.
typedef struct {
  global const Stored *y, *minus;
} Multiplicand;

INLINE Z multiplicand_at(Multiplicand multiplicand, size_t at, int component) {
  const Z y = load(multiplicand.y, at, component);
  return multiplicand.minus ? sub(y, load(multiplicand.minus, at, component)) : y;
}

// The words are real, but were packed in pairs into complex points. So frequency K of the product depends on
// frequencies K and -K of the factors. Let (a, b) = (Z[K], conj Z[-K]) for one factor, and (c, d) the same for the
// other. The product then has (a c + e, b d + e), with the cross term e = -(1 + r^K) (a - b) (c - d) / 4. Here r is the
// root of unity of order WORDS / 2, so r^K is the point at which the last stage evaluated, and comes from that stage's
// twiddles.
//
// The first iteration does the even points and moves the odd ones into their places, so that the second one is the same
// code.
CALLED_ON_CPU void multiply_points(Z* x, int component, bool is_square, Multiplicand multiplicand, size_t first,
                                   StageTwiddles twiddles) {
  ROLLED (parity, 2) {
    const Z w = evaluation_point(twiddles, parity);
    EACH (quarter_turns, 4) {
      const int i = 2 * quarter_turns;
      pin_points(x, POINTS, component);
      const Z a = reduce(x[i]), b = reduce(x[i + 8]);
      x[i] = x[i + 1], x[i + 8] = x[i + 9];
      if (is_square) {
        const Z e = times_cross_factor(sqr(sub(a, b)), w, quarter_turns);
        x[i + 1] = sqr_add(a, e), x[i + 9] = sqr_add(b, e);
        continue;
      }
      const size_t at = first + (i + parity) * ROW_HOLDERS;
      const Z c = multiplicand_at(multiplicand, at, component),
              d = multiplicand_at(multiplicand, at + 8 * ROW_HOLDERS, component);
      const Z e = times_cross_factor(mul(sub(c, d), as_twiddle(sub(a, b))), w, quarter_turns);
      x[i + 1] = mul_add(a, c, e), x[i + 9] = mul_add(b, d, e);
    }
  }
}

INLINE void multiply_by(Z* x, int component, bool is_square, Multiplicand multiplicand, Transform forward, uint g,
                        uint t) {
  const int last = stages(ROW_SHAPE) - 1;
  const StageTwiddles twiddles = twiddles_of(forward, last, butterfly_of(ROW_SHAPE, last, t, 0));
  multiply_points(x, component, is_square, multiplicand, in_multiplier(g, t, 0), twiddles);
}

// A multiplier is needed only after the forward transform, and can be on its way meanwhile.
INLINE void prefetch_multiplicand(Multiplicand multiplicand, int component, uint g, uint t) {
  if (t >= ROW_HOLDERS) return;
  EACH (k, 2) {
    const size_t at = g * POINTS * ROW_HOLDERS + (k * ROW_HOLDERS + t) * 8;
    prefetch_point(multiplicand.y, at, component);
    if (multiplicand.minus) prefetch_point(multiplicand.minus, at, component);
  }
}
