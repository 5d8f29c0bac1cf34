// One stage of a transform: a small DFT whose input is first multiplied by the powers of a root w, its shift.
// Each butterfly's x[k] becomes the sum over n of x[n] (w r^k)^n, where r is the direction's root of unity of order
// `radix`.
//
// All roots are applied in this way. A stage's shift depends on the output digits known so far. Those from this
// transform's earlier stages are a butterfly's class. A transform that follows another pass is twisted: it also depends
// on the digits from that pass, which are its line. So no roots are left to apply between two passes.
//
// Each number type has a file for its roots and one for its stages, which define these:
//
//   Shift, shift_of          where a butterfly finds its roots
//   fetch_roots              asks early for those that lie in device memory
//   shifted_dft              one butterfly
//   begin_stage, end_stage   all of a work-item's butterflies, with no shifts in an untwisted first step. The end is
//                            the part that the steps have in common, and a StageEnd tells it what is left to do.
//   evaluation_point         a forward radix 8's w, or w times the root of order 8

typedef struct {
  Shape shape;
  int direction;
  bool twisted;
  global const Root* roots;  // each step's for line 0, and then what each line has of its own
  uint line, lines_between_lanes;
} Transform;

INLINE int stage_at(Transform f, int step) { return f.direction == FORWARD ? step : stages(f.shape) - 1 - step; }
INLINE int radix_at(Transform f, int step) { return radix_of(f.shape, stage_at(f, step)); }
INLINE int classes(Transform f, int step) {
  const int s = stage_at(f, step);
  return f.direction == FORWARD ? span(f.shape, 0) / span(f.shape, s) : span(f.shape, s + 1);
}
INLINE uint class_of(Transform f, Butterfly b) { return f.direction == FORWARD ? b.high : b.low; }
INLINE uint line_of(Transform f, Butterfly b) { return f.line + b.lane * f.lines_between_lanes; }
