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
INLINE Wide rotate61(Wide value, uint s) { return ((ulong)value << s & Q61) + (value >> (61 - s)); }

// A product's first factor is x + 2^30 y, and its second x + 2^31 y. Then 2^61 = 1 puts the product of the two high
// halves beside that of the low ones, and the cross terms are 2^30 times the sum of the other two.
typedef int2 Halves;
INLINE Halves first_factor(Wide a) {
  return (Halves)((int)(a & ((1 << 30) - 1)) + (int)(a >> 61), (int)(a >> 30) & INT_MAX);
}
INLINE Halves negated_first_factor(Halves a) { return (Halves)((1 << 30) - 1 - a.x, a.y ^ INT_MAX); }
INLINE Halves second_factor(Wide a) {
  const long value = fold61(a);
  const int high = (value + (1 << 30)) >> 31;
  return (Halves)((int)((uint)value - ((uint)high << 31)), high);
}
INLINE Wide from_second_factor(Halves w) { return w.x + w.y * (1L << 31); }

// Both sums start high enough to end positive. 2^30 times the cross sum's high word is twice that word.
#define LOW_START (RAISE - (1L << 32))
#define CROSS_START LONG_MIN
INLINE long fold_sums(ulong low, ulong cross) {
  const uint2 halves = split(cross);
  return fold_raised(low + ((ulong)halves.x << 30), halves.y) + halves.y;
}
INLINE long low_sum(Halves a, Halves v, long sum) { return long_mad(a.x, v.x, long_mad(a.y, v.y, sum)); }
INLINE long cross_sum(Halves a, Halves v, long sum) { return long_mad(a.y, v.x, long_mad(a.x, 2 * v.y, sum)); }

// a v, and a v + b w. The low sum stays within 2^62 and the cross sum within 3 2^61, so no carry passes between
// products.
INLINE Wide product61(Halves a, Halves v) { return fold_sums(low_sum(a, v, LOW_START), cross_sum(a, v, CROSS_START)); }
INLINE Wide dot61(Halves a, Halves v, Halves b, Halves w) {
  return fold_sums(low_sum(a, v, low_sum(b, w, LOW_START)), cross_sum(a, v, cross_sum(b, w, CROSS_START)));
}

#endif
