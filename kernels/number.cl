// The transforms and the passes are written once, for a number type Z with the shape of the complex numbers: pairs
// x + i y of two Parts. fp64.cl and integer.cl each define it, and all of these:
//
//   Root                        a Z in the form in which a table holds it, and a product takes its second factor
//   Stored, load, store         a point in device memory
//   Piece, PIECES, piece_of,    a point on its way through local memory
//     from_pieces
//   add, sub, turn, conj_if, mul, mul_add, sqr, sqr_add, as_root, times_delta, minus_quarter_of_one_plus
//   reduce                      the same number, small enough to be added to five more; products already are
//   eighth_butterfly, and the terms of an odd DFT: add_cosine_term, sine_turn, add_sine_term and the like
//   MERGED_ROOTS                whether a root costs nothing once merged into a butterfly's multiply-adds

// A CPU's compiler takes minutes over an integer kernel unless its longest functions stay calls.
#if INTEGER && !IS_GPU
#define BULKY static __attribute__((noinline))
#else
#define BULKY INLINE
#endif

// The sign of the exponent in a transform's roots.
enum { FORWARD = -1, INVERSE = 1 };
