// Integers modulo 2^31 - 1. They range from 0 to 2^31 - 1 inclusive, so zero has two forms.

#define Q31 0x7fffffffU
typedef uint Mod31;

// These reduce without a branch. Of the two possible results, the wrong one has wrapped around 2^32 and is the larger.
INLINE Mod31 fold31(uint a) { return min(a, a - Q31); }  // for a <= 2 Q31
INLINE Mod31 add31(Mod31 a, Mod31 b) { return fold31(a + b); }
INLINE Mod31 sub31(Mod31 a, Mod31 b) { return min(a - b, a - b + Q31); }
INLINE Mod31 neg31(Mod31 a) { return a ^ Q31; }

// a 2^s for s <= 31, which rotates the 31 bits. A copy of them in the word below supplies the bits that wrap around.
INLINE Mod31 rotate31(Mod31 a, uint s) { return split(shift_up(joined(2 * a, a), s)).y & Q31; }

// For |a| < 2^62 - 2^31.
INLINE Mod31 to_mod31(long a) { return add31(a & Q31, sub31(a >> 31, 0)); }

// a v, and a v + b w. The factors v and w are given doubled, so that the product splits at bit 31 into its two words.
INLINE Mod31 product31(Mod31 a, uint twice_v) {
  const uint2 twice = split((ulong)a * twice_v);
  return add31(twice.y, twice.x >> 1);
}
INLINE Mod31 dot31(Mod31 a, uint twice_v, Mod31 b, uint twice_w) {
  const uint2 twice = split(ulong_mad(a, twice_v, (ulong)b * twice_w));
  return add31(fold31(twice.y), twice.x >> 1);
}
