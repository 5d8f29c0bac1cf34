// Says which work-item holds which points in each stage of an FFT.
//
// A work-group always transforms a pair of lines of one length: two rows, or two columns. They are its sides 0 and 1.
//
// A shape lists the radices of up to four stages, one in each byte, with stage 0 in the lowest. For 2048 points it
// might be 8, 16, 16. Write a point's position in the line with those radices as digits, digit 0 being the most
// significant. Stage s does butterflies on the points that differ only in digit s, in place. The forward transform runs
// the stages from 0 upwards, and leaves the frequencies in digit-reversed order. The inverse runs them downwards, so no
// reordering is ever needed.
//
// In each stage a work-item holds up to 18 points. If the radix is above 8, they are one butterfly of one side.
// Otherwise they are the same butterflies of both sides.

typedef uint Shape;
enum { MOST_STAGES = 4 };

INLINE bool is_power_of_two(int n) { return (n & (n - 1)) == 0; }
INLINE int stages(Shape shape) { return 1 + (shape >> 8 > 0) + (shape >> 16 > 0) + (shape >> 24 > 0); }
INLINE int radix_of(Shape shape, int s) { return s < stages(shape) ? shape >> 8 * s & 255 : 1; }

// The length of the sub-transforms that stage s begins.
INLINE int span(Shape shape, int s) {
  return radix_of(shape, s) * radix_of(shape, s + 1) * radix_of(shape, s + 2) * radix_of(shape, s + 3);
}

// The butterflies that one work-item does in a stage. Point d of its butterfly b is x[b radix + d].
INLINE int butterflies_of_radix(int radix) { return radix > POINTS ? 1 : POINTS / radix; }
INLINE int butterflies(Shape shape, int s) { return butterflies_of_radix(radix_of(shape, s)); }
INLINE int points_held(Shape shape, int s) { return butterflies(shape, s) * radix_of(shape, s); }

// The number of work-items that hold points in a stage. If the first radix has an odd factor, this differs between the
// first stage and the others, and the work-group is as large as the greater number.
INLINE int holders(Shape shape, int s) { return 2 * span(shape, 0) / points_held(shape, s); }
INLINE int work_items(Shape shape) { return holders(shape, radix_of(shape, 0) > POINTS); }
INLINE bool holds_points(Shape shape, int s, uint t) {
  return holders(shape, s) == work_items(shape) || t < holders(shape, s);
}

// Sets the points that a work-item does not hold to zero. Otherwise the compiler would keep their old values alive
// around the loop over the steps, and go on computing them.
INLINE void clear_from(Z* x, Shape shape, int first) {
  const Piece nothing[2] = {0, 0};
  const int all = shape == ROW_SHAPE ? ROW_POINTS : POINTS;
  EACH (i, LOOPS_OVER_STEPS ? all - first : 0) x[first + i] = from_pieces(nothing, 0);
}

// Locates a butterfly. Its point d is at position (high radix + d) stride + low of its side, where stride = span(s +
// 1).
typedef struct {
  uint side, high, low;
} Butterfly;

INLINE Butterfly butterfly_of(Shape shape, int s, uint t, int b) {
  const uint count = butterflies(shape, s), stride = span(shape, s + 1);
  const uint n = count == 1 ? t / 2 : t * (count / 2) + b / 2;
  const Butterfly result = {count == 1 ? t % 2 : b % 2, s == 0 ? 0 : n / stride, n % stride};
  return result;
}
