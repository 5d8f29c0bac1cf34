// The number type for cards with strong FP64: complex numbers in double precision.
#if !INTEGER
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF  // Every variant of a kernel rounds alike.

typedef double Part;
typedef double2 Z, Root;
INLINE Z join(Part x, Part y) { return (Z)(x, y); }

enum { SHARES = 1 };
INLINE Z joined_shares(Z first, Z second) { return first; }

typedef ulong2 Stored;
INLINE Z load(global const Stored* buffer, size_t at, int share) { return as_double2(stream_in(buffer + at)); }
INLINE void store(global Stored* buffer, size_t at, Z z, int share) { stream_out(buffer + at, as_ulong2(z)); }
INLINE void fetch(global const Stored* buffer, size_t at, int share) { fetch_ahead(buffer + at); }

INLINE int pieces(int share) { return WHOLE_POINTS ? 1 : 2; }
#if WHOLE_POINTS
typedef Z Piece;
INLINE void to_pieces(Piece* to, Z z, int share) { to[0] = z; }
INLINE Z from_pieces(const Piece* from, int share) { return from[0]; }
#else
typedef Part Piece;
INLINE void to_pieces(Piece* to, Z z, int share) { to[0] = z.x, to[1] = z.y; }
INLINE Z from_pieces(const Piece* from, int share) { return join(from[0], from[1]); }
#endif

INLINE Z reduce(Z a) { return a; }
INLINE Z add(Z a, Z b) { return a + b; }
INLINE Z sub(Z a, Z b) { return a - b; }
INLINE Z conj_if(bool wanted, Z a) { return join(a.x, as_double(as_ulong(a.y) ^ (ulong)wanted << 63)); }
INLINE Root as_root(Z a) { return a; }
INLINE Z mul(Z a, Root b) { return join(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }
INLINE Z sqr(Z a) { return join(fma(a.x, a.x, -a.y * a.y), (a.x + a.x) * a.y); }

// a b + c, a^2 + c, and k a + c for a real k.
INLINE Z mul_add(Z a, Z b, Z c) { return join(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y))); }
INLINE Z sqr_add(Z a, Z c) { return join(fma(a.x, a.x, fma(-a.y, a.y, c.x)), fma(a.x + a.x, a.y, c.y)); }
INLINE Z scale_add(Part k, Z a, Z c) { return join(fma(k, a.x, c.x), fma(k, a.y, c.y)); }

// a times the direction's fourth root of unity.
INLINE Z turn(Z a, int direction) { return direction == FORWARD ? join(a.y, -a.x) : join(-a.y, a.x); }

// A delta is a root near 1, stored less 1 to keep its precision.
INLINE Root times_delta(Root w, Root delta) { return mul_add(w, delta, w); }

// -(1 + w (-i)^turns) a / 4.
INLINE Z times_twist(Z a, Z w, int turns) {
  EACH (k, turns) w = turn(w, FORWARD);
  return mul(a, join(fma(w.x, -0.25, -0.25), w.y * -0.25));
}

// a <- a + k b and b <- a - k b, for a real k. For the eighth roots k is the root of a half.
INLINE void scaled_butterfly(Z* a, Z* b, Part k) {
  const Z sum = scale_add(k, *b, *a);
  *b = scale_add(-k, *b, *a), *a = sum;
}
INLINE void eighth_butterfly(Z* a, Z* b) { scaled_butterfly(a, b, M_SQRT1_2); }

// cos and sin of 2 pi e / RADIX. The terms of a sum of sines leave out the first's factor, and its butterfly has it.
constant Z radix_roots[] = {RADIX_ROOTS};
INLINE Z times_radix_root(Z a, int e) { return mul(a, radix_roots[e]); }
INLINE Z add_cosine_term(Z sum, Z a, int e) { return scale_add(radix_roots[e].x, a, sum); }
INLINE Z sine_turn(Z a, int direction) { return turn(a, direction); }
INLINE Z first_sine_term(Z a, int first) { return a; }
INLINE Z add_sine_term(Z sum, Z a, int e, int first) {
  return scale_add(radix_roots[e].y / radix_roots[first].y, a, sum);
}
INLINE void sine_butterfly(Z* a, Z* b, int first) { scaled_butterfly(a, b, radix_roots[first].y); }

// a <- a + w b and b <- a - w b, in six fused multiply-adds.
INLINE void butterfly(Z* a, Z* b, Root w) {
  const Z sum = mul_add(w, *b, *a);
  *b = scale_add(2, *a, -sum);
  *a = sum;
}

// The same for a folded root, which is w = cos (1 + i tan) stored as (cos, tan). It rounds half as often.
// E. Linzer and E. Feig, "Implementation of efficient FFT algorithms on fused multiply-add architectures", 1993.
INLINE void folded_butterfly(Z* a, Z* b, Root w) {
  *b = scale_add(w.y, turn(*b, INVERSE), *b);
  scaled_butterfly(a, b, w.x);
}
INLINE Z unfold(Root w) { return join(w.x, w.x * w.y); }

#endif
