// The number type for cards with little FP64: x + i y modulo both 2^61 - 1 and 2^31 - 1.
//
// Modulo such a prime q, -1 has no square root, so these numbers form the field GF(q^2). Its roots of unity of order
// 2^k behave as the complex ones do: a root's inverse is its conjugate, and the eighth roots are (1 + i) times a power
// of two. Its roots of odd order are real. I. Reed and T. Truong, "The use of finite fields to compute convolutions",
// 1975.
#if INTEGER

typedef struct {
  Wide wide;
  Narrow narrow;
} Part;

typedef struct {
  Part x, y;
} Z;

// The forms of a second factor. engine/opencl/roots.cpp fills tables with them.
typedef struct {
  Halves wide;
  uint twice_narrow;
} Scalar;

typedef struct {
  Halves wide_x, wide_y;
  uint2 twice_narrow;
} Root;

INLINE Part part(Wide wide, Narrow narrow) {
  const Part a = {wide, narrow};
  return a;
}
INLINE Z join(Part x, Part y) {
  const Z z = {x, y};
  return z;
}

typedef ulong Piece;
enum { PIECES = 3 };
INLINE Piece piece_of(Z z, int k) {
  return k == 0 ? z.x.wide : k == 1 ? z.y.wide : as_ulong((uint2)(z.x.narrow, z.y.narrow));
}
INLINE Z from_pieces(const Piece* pieces) {
  const uint2 narrow = as_uint2(pieces[2]);
  return join(part(pieces[0], narrow.x), part(pieces[1], narrow.y));
}

// A buffer has the wide halves of all its points, and then the narrow ones.
typedef ulong2 Stored;
#define NARROW_HALF(buffer, at) ((global ulong*)(buffer + BUFFER_POINTS) + at)
INLINE Z load(global const Stored* buffer, size_t at) {
  const ulong2 wide = stream_in(buffer + at);
  const Piece pieces[] = {wide.x, wide.y, stream_half_in(NARROW_HALF(buffer, at))};
  return from_pieces(pieces);
}
INLINE void store(global Stored* buffer, size_t at, Z z) {
  stream_out(buffer + at, (ulong2)(piece_of(z, 0), piece_of(z, 1)));
  stream_half_out(NARROW_HALF(buffer, at), piece_of(z, 2));
}
INLINE void fetch(global const Stored* buffer, size_t at) {
  fetch_ahead(buffer + at), fetch_ahead(NARROW_HALF(buffer, at));
}

INLINE Part part_neg(Part a) { return part(-a.wide, narrow_neg(a.narrow)); }
INLINE Part part_add(Part a, Part b) { return part(a.wide + b.wide, narrow_add(a.narrow, b.narrow)); }
INLINE Part part_sub(Part a, Part b) { return part(a.wide - b.wide, narrow_sub(a.narrow, b.narrow)); }
INLINE Scalar scalar(Halves wide, uint twice_narrow) {
  const Scalar k = {wide, twice_narrow};
  return k;
}
INLINE Scalar as_scalar(Part a) { return scalar(second_factor(a.wide), 2 * a.narrow); }
BULKY Part part_mul(Part a, Scalar k) {
  return part(product61(first_factor(a.wide), k.wide), product31(a.narrow, k.twice_narrow));
}

BULKY Z reduce(Z a) { return join(part(fold61(a.x.wide), a.x.narrow), part(fold61(a.y.wide), a.y.narrow)); }
BULKY Z add(Z a, Z b) { return join(part_add(a.x, b.x), part_add(a.y, b.y)); }
BULKY Z sub(Z a, Z b) { return join(part_sub(a.x, b.x), part_sub(a.y, b.y)); }
INLINE Z scale(Scalar k, Z a) { return join(part_mul(a.x, k), part_mul(a.y, k)); }
INLINE Z conj_if(bool wanted, Z a) {
  a.y.wide = wanted ? -a.y.wide : a.y.wide;
  a.y.narrow ^= wanted ? Q31 : 0;
  return a;
}

// a times the direction's fourth root of unity.
INLINE Z turn(Z a, int direction) { return direction == FORWARD ? join(a.y, part_neg(a.x)) : join(part_neg(a.y), a.x); }

INLINE Root as_root(Z a) {
  const Root w = {second_factor(a.x.wide), second_factor(a.y.wide), (uint2)(2 * a.x.narrow, 2 * a.y.narrow)};
  return w;
}
INLINE Z from_root(Root w) {
  return join(part(from_second_factor(w.wide_x), w.twice_narrow.x / 2),
              part(from_second_factor(w.wide_y), w.twice_narrow.y / 2));
}

BULKY Z mul(Z a, Root w) {
  const Halves x = first_factor(a.x.wide), y = first_factor(a.y.wide);
  const uint2 narrow = w.twice_narrow;
  return join(part(dot61(x, w.wide_x, negated_first_factor(y), w.wide_y),
                   dot31(a.x.narrow, narrow.x, narrow_neg(a.y.narrow), narrow.y)),
              part(dot61(x, w.wide_y, y, w.wide_x), dot31(a.x.narrow, narrow.y, a.y.narrow, narrow.x)));
}
// For an a of the size of two reduced values.
BULKY Z sqr(Z a) {
  return join(part_mul(part_add(a.x, a.y), as_scalar(part_sub(a.x, a.y))),
              part_mul(a.x, as_scalar(part_add(a.y, a.y))));
}
INLINE Z mul_add(Z a, Z b, Z c) { return add(mul(a, as_root(b)), c); }
INLINE Z sqr_add(Z a, Z c) { return add(sqr(a), c); }
BULKY Root times_delta(Root w, Root delta) { return as_root(mul(from_root(w), delta)); }

// -(1 + w) / 4.
INLINE Part minus_quarter(Part a) { return part(rotate61(-a.wide, 59), rotate31(narrow_neg(a.narrow), 29)); }
INLINE Z minus_quarter_of_one_plus(Z w) { return join(minus_quarter(part_add(w.x, part(1, 1))), minus_quarter(w.y)); }

INLINE void plain_butterfly(Z* a, Z* b) {
  const Z sum = add(*a, *b);
  *b = sub(*a, *b), *a = sum;
}

// 2^30 and 2^15 are the roots of a half.
INLINE Part part_half_sqrt2(Part a) { return part(rotate61(a.wide, 30), rotate31(a.narrow, 15)); }
INLINE Z times_half_sqrt2(Z a) { return join(part_half_sqrt2(a.x), part_half_sqrt2(a.y)); }
INLINE void eighth_butterfly(Z* a, Z* b) {
  *b = times_half_sqrt2(*b);
  plain_butterfly(a, b);
}

// With w = r^e for the root r of order RADIX: (w + 1 / w) / 2, (w - 1 / w) / 2 and w, which are real if w's order is
// odd. The second is already i times the sine.
constant Scalar radix_roots[][3] = {RADIX_ROOTS};
INLINE Z times_radix_root(Z a, int e) { return scale(radix_roots[e][2], a); }
INLINE Z add_cosine_term(Z sum, Z a, int e) { return add(sum, e == 0 ? a : scale(radix_roots[e][0], a)); }
INLINE Z sine_turn(Z a, int direction) { return direction == FORWARD ? join(part_neg(a.x), part_neg(a.y)) : a; }
INLINE Z first_sine_term(Z a, int first) { return scale(radix_roots[first][1], a); }
INLINE Z add_sine_term(Z sum, Z a, int e, int first) { return add(sum, scale(radix_roots[e][1], a)); }
INLINE void sine_butterfly(Z* a, Z* b, int first) { plain_butterfly(a, b); }

#define MERGED_ROOTS 0
constant Root sixteenth_roots[] = {SIXTEENTH_ROOTS};

#endif
