// How a work-group shares out two transforms of one length, its two lanes.
//
// A shape holds up to four radices, a byte each, lowest first. Stage s transforms digit s of a point's position, in
// place, and digit 0 is the most significant. The forward transform runs the stages upwards and leaves the frequencies
// with their digits reversed; the inverse runs them downwards. In each stage a work-item holds up to 18 points: one
// butterfly of one lane if the radix is above 8, and otherwise the same butterflies of both lanes.

typedef uint Shape;
enum { MOST_STAGES = 4 };

INLINE bool is_power_of_two(int n) { return (n & (n - 1)) == 0; }
INLINE int stages(Shape shape) { return 1 + (shape >> 8 > 0) + (shape >> 16 > 0) + (shape >> 24 > 0); }
INLINE int radix_of(Shape shape, int s) { return s < stages(shape) ? shape >> 8 * s & 255 : 1; }

// The length of the sub-transforms that stage s begins.
INLINE int span(Shape shape, int s) {
  return radix_of(shape, s) * radix_of(shape, s + 1) * radix_of(shape, s + 2) * radix_of(shape, s + 3);
}

// Each holder has so many butterflies; point d of its butterfly b is x[b radix + d].
INLINE int butterflies_of_radix(int radix) { return radix > POINTS ? 1 : POINTS / radix; }
INLINE int butterflies(Shape shape, int s) { return butterflies_of_radix(radix_of(shape, s)); }
INLINE int points_held(Shape shape, int s) { return butterflies(shape, s) * radix_of(shape, s); }

// With an odd factor in the first radix, the first stage has more holders than the others, or fewer.
INLINE int holders(Shape shape, int s) { return 2 * span(shape, 0) / points_held(shape, s); }
INLINE int work_items(Shape shape) { return holders(shape, radix_of(shape, 0) > POINTS); }
INLINE bool holds_points(Shape shape, int s, uint t) {
  return holders(shape, s) == work_items(shape) || t < holders(shape, s);
}

// Whatever a work-item does not hold is zero. Otherwise a loop over the steps would keep it, and go on working it out.
INLINE void clear_from(Z* x, Shape shape, int first) {
  const Piece nothing[2] = {0, 0};
  const int all = shape == ROW_SHAPE ? ROW_POINTS : POINTS;
  EACH (i, LOOPS_OVER_STEPS ? all - first : 0) x[first + i] = from_pieces(nothing, 0);
}

// A butterfly's points are at the positions (high radix + d) stride + low of its lane, where stride = span(s + 1).
typedef struct {
  uint lane, high, low;
} Butterfly;

INLINE Butterfly butterfly_of(Shape shape, int s, uint t, int b) {
  const uint count = butterflies(shape, s), stride = span(shape, s + 1);
  const uint n = count == 1 ? t / 2 : t * (count / 2) + b / 2;
  const Butterfly result = {count == 1 ? t % 2 : b % 2, s == 0 ? 0 : n / stride, n % stride};
  return result;
}
