// The transforms and the passes are written once, for a number type Z with the shape of the complex numbers: pairs
// x + i y of two Parts. fp64.cl and integer.cl each define it, and all of these:
//
//   Root                   a Z in the form in which a table holds it, and a product takes its second factor
//   SHARES, joined_shares  A Z may have two shares that take no part in each other's arithmetic. Loading one leaves
//                          the other zero, and the compiler drops all work on a share that is never stored.
//   Stored, load, store    a point's share in device memory, which `fetch` asks for early
//   Piece, to_pieces, ...  a point's share on its way through local memory
//   reduce                 the same number, small enough to be added to five more; products already are
//
//   add, sub, turn, conj_if, mul, mul_add, sqr, sqr_add, as_root, times_twist and eighth_butterfly
//   the terms of an odd DFT: add_cosine_term, sine_turn, add_sine_term and the like

// A CPU's compiler is quickest if the points stay in memory throughout.
#if INTEGER && !IS_GPU
#define CALLED_ON_CPU static __attribute__((noinline))
#else
#define CALLED_ON_CPU INLINE
#endif

// What a work-item holds at most: in any stage but one of radix 18, and in any stage of a row.
enum { POINTS = 16, ROW_POINTS = RADIX > POINTS ? RADIX : POINTS };

// The sign of the exponent in a transform's roots.
enum { FORWARD = -1, INVERSE = 1 };

// A loop whose rounds are too long to write out for integers.
#if INTEGER
#define ROLLED(i, n) _Pragma("unroll 1") for (int i = 0; i < (n); ++i)
#else
#define ROLLED EACH
#endif

// Written out, an integer pass has 14,000 instructions, and a GPU would wait for them. So its steps are rounds of a
// loop, and a transform and its inverse, the two legs of a pass, are rounds of another. PoCL cannot compile such loops,
// because they have barriers.
#define LOOPS_OVER_STEPS (INTEGER && IS_GPU)
#if LOOPS_OVER_STEPS
#define BOTH_LEGS(leg, statement) \
  ROLLED (leg, 2) statement
#else
#define BOTH_LEGS(leg, statement) \
  {                               \
    const int leg = 0;            \
    statement;                    \
  }                               \
  {                               \
    const int leg = 1;            \
    statement;                    \
  }
#endif

// Addresses that were worked out before such a loop would fill the registers.
INLINE uint afresh(uint t, uint group_size) { return LOOPS_OVER_STEPS ? IN_GROUP(disguised(t), group_size) : t; }
