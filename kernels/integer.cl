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
  uint unused;  // With padding here, NVIDIA would keep the points in memory.
} Part;

typedef struct {
  Part x, y;
} Z;

// The forms of a second factor. engine/opencl/integer_roots.cpp fills tables with them.
typedef int3 Scalar;  // Halves, and twice the narrow share

// The Halves of y, x - y and x + y, and then twice the narrow x and y. NVIDIA would load a struct byte by byte.
typedef int8 Root;

INLINE Part part(Wide wide, Narrow narrow) {
  const Part a = {wide, narrow, 0};
  return a;
}
INLINE Z join(Part x, Part y) {
  const Z z = {x, y};
  return z;
}

// Sixteen whole points would leave too few registers to work in, so the two primes are transformed in turn.
enum { WIDE, NARROW, SHARES };
INLINE Z joined_shares(Z first, Z second) {
  return join(part(first.x.wide, second.x.narrow), part(first.y.wide, second.y.narrow));
}
INLINE ulong2 bits_of(Z z, int share) {
  return share == WIDE ? (ulong2)(z.x.wide, z.y.wide) : (ulong2)(joined(z.x.narrow, z.y.narrow), 0);
}
INLINE Z from_bits(ulong2 bits, int share) {
  const uint2 narrow = split(bits.x);
  return share == WIDE ? join(part(bits.x, 0), part(bits.y, 0)) : join(part(0, narrow.x), part(0, narrow.y));
}

// A buffer has the wide shares of all its points, and then the narrow ones.
typedef ulong2 Stored;
INLINE global ulong* narrow_shares(global const Stored* buffer) { return (global ulong*)(buffer + BUFFER_POINTS); }
INLINE Z load(global const Stored* buffer, size_t at, int share) {
  return from_bits(share == WIDE ? stream_in(buffer + at) : (ulong2)(stream_half_in(narrow_shares(buffer) + at), 0),
                   share);
}
INLINE void store(global Stored* buffer, size_t at, Z z, int share) {
  share == WIDE ? stream_out(buffer + at, bits_of(z, WIDE))
                : stream_half_out(narrow_shares(buffer) + at, bits_of(z, NARROW).x);
}
INLINE void fetch(global const Stored* buffer, size_t at, int share) {
  share == WIDE ? fetch_ahead(buffer + at) : fetch_ahead(narrow_shares(buffer) + at);
}

INLINE int pieces(int share) { return WHOLE_POINTS || share == NARROW ? 1 : 2; }
#if WHOLE_POINTS
typedef ulong2 Piece;
INLINE void to_pieces(Piece* to, Z z, int share) { to[0] = bits_of(z, share); }
INLINE Z from_pieces(const Piece* from, int share) { return from_bits(from[0], share); }
#else
typedef ulong Piece;
INLINE void to_pieces(Piece* to, Z z, int share) { to[0] = bits_of(z, share).x, to[1] = bits_of(z, share).y; }
INLINE Z from_pieces(const Piece* from, int share) { return from_bits((ulong2)(from[0], from[1]), share); }
#endif

INLINE Part part_neg(Part a) { return part(-a.wide, narrow_neg(a.narrow)); }
INLINE Part part_add(Part a, Part b) { return part(a.wide + b.wide, narrow_add(a.narrow, b.narrow)); }
INLINE Part part_sub(Part a, Part b) { return part(a.wide - b.wide, narrow_sub(a.narrow, b.narrow)); }
INLINE Scalar as_scalar(Part a) { return (Scalar)(second_factor(a.wide), (int)(2 * a.narrow)); }
CALLED_ON_CPU Part part_mul(Part a, Scalar k) {
  return part(fold_sums(add_product(sums_from(0), first_factor(a.wide), k.xy)), product31(a.narrow, k.z));
}
INLINE Part part_mul_add(Part a, Scalar k, Part c) {
  return part(fold_sums(add_product(sums_from(c.wide), first_factor(a.wide), k.xy)),
              narrow_add(product31(a.narrow, k.z), c.narrow));
}

CALLED_ON_CPU Z reduce(Z a) { return join(part(fold61(a.x.wide), a.x.narrow), part(fold61(a.y.wide), a.y.narrow)); }
CALLED_ON_CPU Z add(Z a, Z b) { return join(part_add(a.x, b.x), part_add(a.y, b.y)); }
CALLED_ON_CPU Z sub(Z a, Z b) { return join(part_sub(a.x, b.x), part_sub(a.y, b.y)); }
INLINE Z scale(Scalar k, Z a) { return join(part_mul(a.x, k), part_mul(a.y, k)); }
INLINE Z conj_if(bool wanted, Z a) {
  a.y.wide = wanted ? -a.y.wide : a.y.wide;
  a.y.narrow ^= wanted ? Q31 : 0;
  return a;
}

// a times the direction's fourth root of unity.
INLINE Z turn(Z a, int direction) { return direction == FORWARD ? join(a.y, part_neg(a.x)) : join(part_neg(a.y), a.x); }

// For an a of the size of three reduced values.
INLINE Root as_root(Z a) {
  return (Root)(second_factor(a.y.wide), second_factor(a.x.wide - a.y.wide), second_factor(a.x.wide + a.y.wide),
                (int)(2 * a.x.narrow), (int)(2 * a.y.narrow));
}
INLINE Z from_root(Root w) {
  const Wide y = from_second_factor(w.s01);
  return join(part(from_second_factor(w.s23) + y, (uint)w.s6 / 2), part(y, (uint)w.s7 / 2));
}

// The wide share takes three products: (x + i y)(c + i d) = x (c - d) + i y (c + d) + (1 + i)(x - y) d.
CALLED_ON_CPU Z mul(Z a, Root w) {
  const Halves x = first_factor(a.x.wide), y = first_factor(a.y.wide);
  const Sums common = add_product(sums_from(0), x - y, w.s01);
  const uint2 narrow = as_uint2(w.s67);
  return join(
      part(fold_sums(add_product(common, x, w.s23)), dot31(a.x.narrow, narrow.x, narrow_neg(a.y.narrow), narrow.y)),
      part(fold_sums(add_product(common, y, w.s45)), dot31(a.x.narrow, narrow.y, a.y.narrow, narrow.x)));
}
// For a reduced a, and a c of up to two and a half times that size.
CALLED_ON_CPU Z sqr_add(Z a, Z c) {
  const Scalar y = (Scalar)(reduced_second_factor(a.y.wide), (int)(2 * a.y.narrow));
  return join(part_mul_add(part_add(a.x, a.y), as_scalar(part_sub(a.x, a.y)), c.x),
              part_mul_add(part_add(a.x, a.x), y, c.y));
}
// For an a of the size of two reduced values.
CALLED_ON_CPU Z sqr(Z a) {
  return join(part_mul(part_add(a.x, a.y), as_scalar(part_sub(a.x, a.y))),
              part_mul(part_add(a.x, a.x), as_scalar(a.y)));
}
INLINE Z mul_add(Z a, Z b, Z c) { return reduce(add(mul(a, as_root(b)), c)); }

// -(1 + w (-i)^turns) a / 4, for a reduced a. Turning the product lets four points share one Root.
INLINE Part minus_quarter(Part a) { return part(rotate61(-a.wide, 59), rotate31(narrow_neg(a.narrow), 29)); }
INLINE Z times_twist(Z a, Z w, int turns) {
  Z product = mul(a, as_root(w));
  EACH (k, turns) product = turn(product, FORWARD);
  const Z sum = add(a, product);
  return join(minus_quarter(sum.x), minus_quarter(sum.y));
}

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

constant Root sixteenth_roots[] = {SIXTEENTH_ROOTS};

#endif
