// Where an FP64 stage finds its roots. engine/opencl/fp64_roots.cpp lays them out.
#if !INTEGER

// The roots of a stage are w, w^2, w^3 and so on. A radix that is a power of two merges them into its butterflies,
// and needs radix / 2 of them: for each level l, the first half (or the only one) of the 2^l-th roots of w^(radix / 2)
// in order of their angle. The other half are those turned.
typedef struct {
  global const Root* table;  // root e is table[e pitch]; folded if merged, unless computed
  int pitch;
  bool computed;  // then each root is still to be multiplied by its delta; merged roots of one level share theirs
  global const Root* delta;
} Shift;

INLINE int levels(int radix) { return (radix > 1) + (radix > 2) + (radix > 4) + (radix > 8); }
INLINE int root_count(int radix) { return is_power_of_two(radix) ? radix / 2 : radix - 1; }
INLINE int delta_count(int radix) { return is_power_of_two(radix) ? levels(radix) : radix - 1; }
INLINE int table_size(Transform f, int step) { return classes(f, step) * root_count(radix_at(f, step)); }

// A line has its own table for a step if that is small enough, and otherwise its deltas.
INLINE bool is_computed(Transform f, int step) { return f.twisted && table_size(f, step) > LARGEST_TABLE; }

// The entries that the steps before `step` take, in the shared part or in a line's own.
INLINE int entries_before(Transform f, int step, bool own) {
  int sum = 0;
  EACH (k, MOST_STAGES) {
    if (k < step) sum += own && is_computed(f, k) ? delta_count(radix_at(f, k)) : table_size(f, k);
  }
  return sum;
}

INLINE Shift shift_of(Transform f, int step, Butterfly b) {
  const int last = stages(f.shape);
  const uint line = line_of(f, b);
  global const Root* shared = f.roots + entries_before(f, step, false);
  global const Root* own =
      f.roots + line * entries_before(f, last, true) + entries_before(f, last, false) + entries_before(f, step, true);
  const bool computed = is_computed(f, step);
  const Shift shift = {(f.twisted && !computed ? own : shared) + class_of(f, b), classes(f, step), computed, own};
  return shift;
}

INLINE void fetch_roots(Transform f, uint t) {}

INLINE Root root(Shift shift, int e) {
  const Root entry = shift.table[e * shift.pitch];
  return shift.computed ? times_delta(entry, shift.delta[levels(e + 1)]) : entry;
}

#endif
