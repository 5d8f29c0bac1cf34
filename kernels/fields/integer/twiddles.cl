// Where a stage of the integer NTT finds its twiddles. engine/opencl/fields/integer_twiddles.cpp fills the tables.
//
// Computing a twiddle would cost as much as applying it, so none is computed, and each line has tables of its own. But
// a table for the last step would be as large as the line itself. So the last step uses the twiddles of line 0. They
// lack a factor, the "last twist", which depends only on the line and on the digit that the last step takes as input.
// The first step applies this factor together with its own twiddles, and so looks them up by that digit.
//
// In a row whose odd factor is a dimension of its own (layout/odd_part.cl), the first stage has twiddles only for the
// even part of its radix. There the second step applies the last twist in a forward transform, and the twiddles of odd
// order in an inverse one.

// Tables interleave the twiddles of four classes, which fill a cache line. So the twiddles of one butterfly are always
// TILE entries apart, and their addresses are constant offsets from the first.
enum { TILE = 4 };

typedef struct {
  global const Twiddle* table;      // the twiddle of x[n] is table[n TILE], once the points are arranged
  bool from_first;                  // whether x[0] has one
  global const Twiddle* line_part;  // of a twisted last step's w
} StageTwiddles;

INLINE bool has_odd_part(Shape shape) { return ODD_PART > 1 && shape == ROW_SHAPE; }
INLINE int twisting_step(Shape shape) { return has_odd_part(shape) ? 1 : 0; }
INLINE bool takes_last_twist(Transform f, int step) {
  return f.twisted && step == twisting_step(f.shape) && stages(f.shape) > 1;
}
INLINE bool takes_odd_twiddles(Transform f, int step) {
  return has_odd_part(f.shape) && f.direction == INVERSE && step == 1;
}
INLINE bool has_own_table(Transform f, int step) { return f.twisted && (step == 0 || step + 1 < stages(f.shape)); }

// The size of a step's table: the twiddles of one class, and the number of classes.
INLINE int twiddles_per_class(Transform f, int step) {
  return radix_at(f, step) / (has_odd_part(f.shape) && stage_at(f, step) == 0 ? ODD_PART : 1);
}
INLINE int table_classes(Transform f, int step) {
  if (takes_last_twist(f, step)) return radix_at(f, stages(f.shape) - 1) * (step == 0 ? 1 : twiddles_per_class(f, 0));
  return classes(f, step) * (takes_odd_twiddles(f, step) ? ODD_PART : 1);
}
INLINE int shared_entries(Transform f, int step) {
  return (table_classes(f, step) + TILE - 1) / TILE * TILE * twiddles_per_class(f, step);
}
INLINE int own_entries(Transform f, int step) { return has_own_table(f, step) ? shared_entries(f, step) : 0; }

// For a butterfly of the step that takes the last twist.
INLINE uint last_input_digit(Transform f, Butterfly b) {
  const uint last_radix = radix_at(f, stages(f.shape) - 1);
  return f.direction == FORWARD ? b.low % last_radix : b.high / (span(f.shape, 1) / radix_at(f, 0));
}

INLINE uint table_class(Transform f, int step, Butterfly b) {
  if (takes_last_twist(f, step))
    return last_input_digit(f, b) + (step == 0 ? 0 : 8 * (b.high % twiddles_per_class(f, 0)));
  if (!takes_odd_twiddles(f, step)) return class_of(f, b);
  return b.low + 8 * (b.high / (span(f.shape, 1) / span(f.shape, stage_at(f, step))) % ODD_PART);
}

INLINE StageTwiddles twiddles_of(Transform f, int step, Butterfly b) {
  const int all = stages(f.shape), each = twiddles_per_class(f, step);
  const bool is_own = has_own_table(f, step);
  const uint own = entries_before(f, all, false) + line_of(f, b) * entries_before(f, all, true);
  const uint which = table_class(f, step, b);
  const uint first = (is_own ? own : 0) + entries_before(f, step, is_own) + which / TILE * TILE * each + which % TILE;
  const StageTwiddles twiddles = {f.twiddles + first, takes_last_twist(f, step) || takes_odd_twiddles(f, step),
                                  f.twiddles + own + entries_before(f, twisting_step(f.shape), true) + 1};
  return twiddles;
}

// A line's own twiddles are not in any cache, so they are requested together with its points.
INLINE void prefetch_twiddles(Transform f, uint t) {
  const int all = stages(f.shape), own = entries_before(f, all, true), group_size = work_items(f.shape);
  global const Twiddle* first = f.twiddles + entries_before(f, all, false) + f.line * own;
  const uint tiles = (1 + f.line_step) * own / TILE;
  EACH (n, (tiles + group_size - 1) / group_size) {
    if (t + n * group_size < tiles) prefetch_line(first + (t + n * group_size) * TILE);
  }
}
