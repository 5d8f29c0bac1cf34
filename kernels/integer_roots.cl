// Where an integer stage finds its roots. engine/opencl/integer_roots.cpp lays them out.
//
// Computing a root would cost as much as applying it, so each line has its own tables. But the last step's would be as
// large as the line. That step takes line 0's roots, and the first step applies what they lack: a factor that depends
// only on the last step's input digit, which serves the first step as its class.
//
// In a row with an odd part of its own (odd_part.cl), the first stage has roots only for the even part of its radix.
// The second step then does the rest: forward it applies that factor, and in the inverse the roots of odd order.
#if INTEGER

// The classes lie in tiles that fill a cache line. So the distance between a butterfly's roots is always the same.
enum { TILE = 4 };

typedef struct {
  global const Root* table;      // the root of x[n] is table[n TILE], once the points are arranged
  bool from_first;               // whether x[0] has one
  global const Root* line_part;  // of a twisted last step's w
} Shift;

INLINE bool has_odd_part(Shape shape) { return ODD_PART > 1 && shape == ROW_SHAPE; }
INLINE int twisting_step(Shape shape) { return has_odd_part(shape) ? 1 : 0; }
INLINE bool takes_last_twist(Transform f, int step) {
  return f.twisted && step == twisting_step(f.shape) && stages(f.shape) > 1;
}
INLINE bool takes_odd_roots(Transform f, int step) {
  return has_odd_part(f.shape) && f.direction == INVERSE && step == 1;
}
INLINE bool has_own_table(Transform f, int step) { return f.twisted && (step == 0 || step + 1 < stages(f.shape)); }

// The roots of one class, and the classes.
INLINE int slots(Transform f, int step) {
  return radix_at(f, step) / (has_odd_part(f.shape) && stage_at(f, step) == 0 ? ODD_PART : 1);
}
INLINE int table_classes(Transform f, int step) {
  if (takes_last_twist(f, step)) return radix_at(f, stages(f.shape) - 1) * (step == 0 ? 1 : slots(f, 0));
  return classes(f, step) * (takes_odd_roots(f, step) ? ODD_PART : 1);
}

// The entries that the steps before `step` take, in the shared part or in a line's own.
INLINE int entries_before(Transform f, int step, bool own) {
  int sum = 0;
  EACH (k, MOST_STAGES) {
    if (k >= step || (own && !has_own_table(f, k))) continue;
    sum += (table_classes(f, k) + TILE - 1) / TILE * TILE * slots(f, k);
  }
  return sum;
}

// For a butterfly of the step that takes the last twist.
INLINE uint last_input_digit(Transform f, Butterfly b) {
  const uint last_radix = radix_at(f, stages(f.shape) - 1);
  return f.direction == FORWARD ? b.low % last_radix : b.high / (span(f.shape, 1) / radix_at(f, 0));
}

INLINE uint table_class(Transform f, int step, Butterfly b) {
  if (takes_last_twist(f, step)) return last_input_digit(f, b) + (step == 0 ? 0 : 8 * (b.high % slots(f, 0)));
  if (!takes_odd_roots(f, step)) return class_of(f, b);
  return b.low + 8 * (b.high / (span(f.shape, 1) / span(f.shape, stage_at(f, step))) % ODD_PART);
}

INLINE Shift shift_of(Transform f, int step, Butterfly b) {
  const int all = stages(f.shape), each = slots(f, step);
  const bool is_own = has_own_table(f, step);
  const uint own = entries_before(f, all, false) + line_of(f, b) * entries_before(f, all, true);
  const uint which = table_class(f, step, b);
  const uint first = (is_own ? own : 0) + entries_before(f, step, is_own) + which / TILE * TILE * each + which % TILE;
  const Shift shift = {f.roots + first, takes_last_twist(f, step) || takes_odd_roots(f, step),
                       f.roots + own + entries_before(f, twisting_step(f.shape), true) + 1};
  return shift;
}

// A line's own roots come from device memory, and can be on their way together with its points.
INLINE void fetch_roots(Transform f, uint t) {
  const int all = stages(f.shape), own = entries_before(f, all, true), group_size = work_items(f.shape);
  global const Root* first = f.roots + entries_before(f, all, false) + f.line * own;
  const uint tiles = (1 + f.lines_between_lanes) * own / TILE;
  EACH (n, (tiles + group_size - 1) / group_size) {
    if (t + n * group_size < tiles) fetch_ahead(first + (t + n * group_size) * TILE);
  }
}

#endif
