// Where an FP64 stage finds its twiddles. engine/opencl/fields/fp64_twiddles.cpp fills the tables.
//
// The table has a shared part, with the twiddles of every step for line 0, and then a part for each line. For a step
// with few twiddles, the line's part has them all. For a step with many, it has only a few deltas, and the kernel
// computes each twiddle as a shared one times a delta. That costs arithmetic and round-off, but saves memory traffic.

// The twiddles of one butterfly. An odd radix has w, w^2, w^3 and so on. A radix that is a power of two works in levels
// of radix 2 (see stage.cl), and level l needs the 2^l values of the 2^l-th root of w^(radix / 2). Half of those are
// the others times i, so the table has only the first half, in order of their angle: radix / 2 entries for all the
// levels together.
typedef struct {
  global const Twiddle* table;  // entry e is table[e pitch]; folded if the radix is 2^k, unless computed
  int pitch;
  bool computed;  // then each entry must be multiplied by its delta, of which each level has one
  global const Twiddle* delta;
} StageTwiddles;

INLINE int levels(int radix) { return (radix > 1) + (radix > 2) + (radix > 4) + (radix > 8); }
INLINE int twiddle_count(int radix) { return is_power_of_two(radix) ? radix / 2 : radix - 1; }
INLINE int delta_count(int radix) { return is_power_of_two(radix) ? levels(radix) : radix - 1; }
INLINE int shared_entries(Transform f, int step) { return classes(f, step) * twiddle_count(radix_at(f, step)); }

// Whether a step's twiddles are computed from deltas, because a table for each line would be too large.
INLINE bool is_computed(Transform f, int step) { return f.twisted && shared_entries(f, step) > LARGEST_TABLE; }

INLINE int own_entries(Transform f, int step) {
  return is_computed(f, step) ? delta_count(radix_at(f, step)) : shared_entries(f, step);
}

INLINE StageTwiddles twiddles_of(Transform f, int step, Butterfly b) {
  const int last = stages(f.shape);
  const uint line = line_of(f, b);
  global const Twiddle* shared = f.twiddles + entries_before(f, step, false);
  global const Twiddle* own = f.twiddles + line * entries_before(f, last, true) + entries_before(f, last, false) +
                              entries_before(f, step, true);
  const bool computed = is_computed(f, step);
  const StageTwiddles twiddles = {(f.twisted && !computed ? own : shared) + class_of(f, b), classes(f, step), computed,
                                  own};
  return twiddles;
}

INLINE void prefetch_twiddles(Transform f, uint t) {}

INLINE Twiddle twiddle(StageTwiddles twiddles, int e) {
  const Twiddle entry = twiddles.table[e * twiddles.pitch];
  return twiddles.computed ? times_delta(entry, twiddles.delta[levels(e + 1)]) : entry;
}
