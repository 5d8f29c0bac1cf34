// A work-group's transform of its two lanes: a shifted DFT for each stage, and an exchange between stages.
//
// All roots are applied on the way into a stage, where they merge with its butterflies. A stage's shift depends on the
// output digits known so far. Those from this transform's earlier stages are a butterfly's class. A transform that
// follows another pass is twisted: it also depends on the digits from that pass, which are its line. So no roots are
// left to apply between two passes.

typedef struct {
  Shape shape;
  int direction;
  bool twisted;
  // Laid out by engine/opencl/roots.cpp: each step's roots for line 0, then what each line has of its own.
  global const Root* roots;
  uint line, lines_between_lanes;
} Transform;

INLINE int stage_at(Transform f, int step) { return f.direction == FORWARD ? step : stages(f.shape) - 1 - step; }
INLINE int classes(Transform f, int step) {
  const int s = stage_at(f, step);
  return f.direction == FORWARD ? span(f.shape, 0) / span(f.shape, s) : span(f.shape, s + 1);
}
INLINE int table_size(Transform f, int step) {
  return classes(f, step) * root_count(radix_of(f.shape, stage_at(f, step)));
}

// A line has its own table for a step if that is small enough, and otherwise its deltas.
INLINE bool is_computed(Transform f, int step) { return f.twisted && table_size(f, step) > LARGEST_TABLE; }

// The entries that the steps before `step` take, in the shared part or in a line's own.
INLINE int entries_before(Transform f, int step, bool own) {
  int sum = 0;
  EACH (k, MOST_STAGES) {
    if (k < step) sum += own && is_computed(f, k) ? delta_count(radix_of(f.shape, stage_at(f, k))) : table_size(f, k);
  }
  return sum;
}

INLINE Shift shift_of(Transform f, int step, Butterfly b) {
  const int last = stages(f.shape);
  const uint line = f.line + b.lane * f.lines_between_lanes, which = f.direction == FORWARD ? b.high : b.low;
  global const Root* shared = f.roots + entries_before(f, step, false);
  global const Root* own =
      f.roots + line * entries_before(f, last, true) + entries_before(f, last, false) + entries_before(f, step, true);
  const bool computed = is_computed(f, step);
  const Shift shift = {(f.twisted && !computed ? own : shared) + which, classes(f, step), computed, own};
  return shift;
}

INLINE void transform_step(Z* x, int share, local Cell* cells, Transform f, int step, uint t) {
  if (step >= stages(f.shape)) return;
  const int s = stage_at(f, step), radix = radix_of(f.shape, s);
  if (step > 0) exchange(x, share, cells, f.shape, stage_at(f, step - 1), s, t);
  if (!holds_points(f.shape, s, t)) return;
  Shift shifts[POINTS / 2];
  EACH (b, butterflies(f.shape, s)) shifts[b] = shift_of(f, step, butterfly_of(f.shape, s, t, b));
  stage(x, share, radix, f.direction, step == 0 && !f.twisted ? 0 : shifts);
}

INLINE void transform(Z* x, int share, local Cell* cells, Transform f, uint t) {
  transform_step(x, share, cells, f, 0, t);
  transform_step(x, share, cells, f, 1, t);
  transform_step(x, share, cells, f, 2, t);
  transform_step(x, share, cells, f, 3, t);
}
