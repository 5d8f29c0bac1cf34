// Integers modulo 2^31 - 1, as 0 to 2^31 - 1: zero has two forms.
#if INTEGER

#define Q31 0x7fffffffU
typedef uint Narrow;

// Of two candidates the wrong one has wrapped round, and is the larger.
INLINE Narrow fold31(uint a) { return min(a, a - Q31); }  // for a <= 2 Q31
INLINE Narrow narrow_add(Narrow a, Narrow b) { return fold31(a + b); }
INLINE Narrow narrow_sub(Narrow a, Narrow b) { return min(a - b, a - b + Q31); }
INLINE Narrow narrow_neg(Narrow a) { return a ^ Q31; }

// a 2^s for s <= 31. The bits that come round wait in the word below.
INLINE Narrow rotate31(Narrow a, uint s) { return split(shift_up(joined(2 * a, a), s)).y & Q31; }

// For |a| < 2^62 - 2^31.
INLINE Narrow narrow_of(long a) { return narrow_add(a & Q31, narrow_sub(a >> 31, 0)); }

// a v, and a v + b w, with v and w given doubled. That leaves the bits from 31 up in the high word.
INLINE Narrow product31(Narrow a, uint twice_v) {
  const uint2 twice = split((ulong)a * twice_v);
  return narrow_add(twice.y, twice.x >> 1);
}
INLINE Narrow dot31(Narrow a, uint twice_v, Narrow b, uint twice_w) {
  const uint2 twice = split(ulong_mad(a, twice_v, (ulong)b * twice_w));
  return narrow_add(fold31(twice.y), twice.x >> 1);
}

#endif
