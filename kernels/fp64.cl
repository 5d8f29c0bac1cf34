// The number type Z: complex numbers in double precision. The transforms and the passes use only these operations.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF  // Every variant of a kernel rounds alike.

typedef double Part;
typedef double2 Z;

// The sign of the exponent in a transform's roots.
enum { FORWARD = -1, INVERSE = 1 };

INLINE Z load(global const Z* from) { return as_double2(stream_in((global const ulong2*)from)); }
INLINE void store(global Z* to, Z z) { stream_out((global ulong2*)to, as_ulong2(z)); }

INLINE Z join(Part x, Part y) { return (Z)(x, y); }
INLINE Z add(Z a, Z b) { return a + b; }
INLINE Z sub(Z a, Z b) { return a - b; }
INLINE Z conj_if(bool wanted, Z a) { return join(a.x, as_double(as_ulong(a.y) ^ (ulong)wanted << 63)); }
INLINE Z mul(Z a, Z b) { return join(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }
INLINE Z sqr(Z a) { return join(fma(a.x, a.x, -a.y * a.y), (a.x + a.x) * a.y); }

// a b + c, a^2 + c, and k a + c for a real k.
INLINE Z mul_add(Z a, Z b, Z c) { return join(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y))); }
INLINE Z sqr_add(Z a, Z c) { return join(fma(a.x, a.x, fma(-a.y, a.y, c.x)), fma(a.x + a.x, a.y, c.y)); }
INLINE Z scale_add(Part k, Z a, Z c) { return join(fma(k, a.x, c.x), fma(k, a.y, c.y)); }

// a times the direction's fourth root of unity.
INLINE Z turn(Z a, int direction) { return direction == FORWARD ? join(a.y, -a.x) : join(-a.y, a.x); }

// -(1 + w) / 4.
INLINE Z minus_quarter_of_one_plus(Z w) { return join(fma(w.x, -0.25, -0.25), w.y * -0.25); }

// cos and sin of 2 pi e / RADIX.
constant Z radix_roots[] = {RADIX_ROOTS};
#define HALF_SQRT2 M_SQRT1_2

// a <- a + w b and b <- a - w b, in six fused multiply-adds.
INLINE void butterfly(Z* a, Z* b, Z w) {
  const Z sum = mul_add(w, *b, *a);
  *b = scale_add(2, *a, -sum);
  *a = sum;
}

// The same for a folded root, which is w = cos (1 + i tan) stored as (cos, tan). It rounds half as often.
// E. Linzer and E. Feig, "Implementation of efficient FFT algorithms on fused multiply-add architectures", 1993.
INLINE void folded_butterfly(Z* a, Z* b, Z w) {
  const Z tilted = scale_add(w.y, turn(*b, INVERSE), *b);
  *b = scale_add(-w.x, tilted, *a);
  *a = scale_add(w.x, tilted, *a);
}
INLINE Z unfold(Z w) { return join(w.x, w.x * w.y); }
