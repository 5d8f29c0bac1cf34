// Integers modulo 2^61 - 1, in a long with room for a few sums.
//
// A reduced value is within 2^60 + 2^46 of zero, and every function here takes up to six times that.
#if INTEGER

#define Q61 ((1L << 61) - 1)
typedef long Wide;

// The top three bits come round, because 2^61 = 1. They must count from 0, so a value between -7 and 9 times 2^60 is
// first raised by a multiple of the prime, and by 2^60, which comes off again to leave it balanced.
#define RAISE (3 * Q61 + (1L << 60))
INLINE long fold_raised(ulong raised, uint more) {
  const uint2 halves = split(raised);
  return joined(halves.x, (halves.y & (1 << 29) - 1) - (1 << 28)) + (more + (halves.y >> 29));
}
INLINE Wide fold61(Wide value) { return fold_raised((ulong)value + RAISE, 0); }

// value 2^s for s <= 60. It is the size of two reduced values if few bits come round, and at most of five.
INLINE Wide rotate61(Wide value, uint s) { return (shift_up(value, s) & Q61) + shift_down(value, 61 - s); }

// A product's first factor is x + 2^30 y, and its second x + 2^31 y. Then 2^61 = 1 puts the product of the two high
// halves beside that of the low ones, and the cross terms are 2^30 times the sum of the other two.
typedef int2 Halves;
INLINE Halves first_factor(Wide a) {
  return (Halves)((int)(a & ((1 << 30) - 1)) + (int)(a >> 61), (int)(a >> 30) & INT_MAX);
}
INLINE Halves reduced_second_factor(Wide value) {
  const int high = (value + (1 << 30)) >> 31;
  return (Halves)((int)((uint)value - ((uint)high << 31)), high);
}
INLINE Halves second_factor(Wide a) { return reduced_second_factor(fold61(a)); }
INLINE Wide from_second_factor(Halves w) { return w.x + w.y * (1L << 31); }

// Up to two products. The low sum moves by less than 2^62 and the cross sum by less than 3 2^61, so no carry passes
// between them, and both start high enough to end positive. One product leaves room for an addend below 3 2^60.
typedef struct {
  ulong low, cross;
} Sums;
INLINE Sums sums_from(Wide addend) {
  const Sums start = {addend + (RAISE - (1L << 32)), 1UL << 63};
  return start;
}
INLINE Sums add_product(Sums sums, Halves a, Halves v) {
  sums.low = long_mad(a.x, v.x, long_mad(a.y, v.y, sums.low));
  sums.cross = long_mad(a.y, v.x, long_mad(a.x, 2 * v.y, sums.cross));
  return sums;
}

// 2^30 times the cross sum's high word is twice that word.
INLINE Wide fold_sums(Sums sums) {
  const uint2 cross = split(sums.cross);
  return fold_raised(sums.low + ((ulong)cross.x << 30), cross.y) + cross.y;
}

#endif
