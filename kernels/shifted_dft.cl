// One stage of a transform: a small DFT whose input is first multiplied by the powers of a root w, its shift.
//
// Each butterfly's x[k] becomes the sum over n of x[n] (w r^k)^n, where r is the direction's root of unity of order
// `radix`. The next two files each define `stage`, which runs all of a work-item's butterflies. Radix 8 may have no
// shifts.

INLINE bool is_power_of_two(int n) { return (n & (n - 1)) == 0; }
INLINE int levels(int radix) { return (radix > 1) + (radix > 2) + (radix > 4) + (radix > 8); }
INLINE bool merges_roots(int radix) { return MERGED_ROOTS && is_power_of_two(radix); }

// The roots of a stage are w, w^2, w^3 and so on. Merged, there are radix / 2 of them: for each level l, the first half
// (or the only one) of the 2^l-th roots of w^(radix / 2) in order of their angle. The other half are those turned.
typedef struct {
  global const Root* table;  // root e is table[e pitch]; folded if merged, unless computed
  int pitch;
  bool computed;  // then each root is still to be multiplied by its delta; merged roots of one level share theirs
  global const Root* delta;
} Shift;

INLINE int root_count(int radix) { return merges_roots(radix) ? radix / 2 : radix - 1; }
INLINE int delta_count(int radix) { return merges_roots(radix) ? levels(radix) : radix - 1; }
