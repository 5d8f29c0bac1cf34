// What the rest of the kernels expect of a number field. The FFT and the passes are written once, for a type Z that has
// the shape of the complex numbers: a point is x + i y, where x and y are Parts. Each folder beside this file is one
// field.
//
// A field's traits.cl defines these as 0 or 1:
//
//   HAS_LONG_CODE          a product takes so many instructions that a fully unrolled pass would be too long
//   HAS_REAL_ODD_ROOTS     roots of unity of odd order are real, so that multiplying by one is cheap
//   GAINS_FROM_CARRY_RING  memory traffic limits its speed, so that the ring of carry/carry.cl pays
//
// Its number.cl defines these:
//
//   Z, Part, join          a point, its real or imaginary part, and a point from its parts
//   Twiddle, as_twiddle    a Z in the form in which a table holds it, and in which mul() takes its second factor
//   COMPONENTS             1 or 2. A point may have two components whose arithmetic is independent, such as its
//                          remainders modulo two primes. The passes transform one at a time, to save registers.
//                          Loading one leaves the other zero, and the compiler drops the work on that one.
//   join_components        a point from the first component of one point and the second of another
//   component_bytes        16 for the first component, and 8 or 16 for a second
//   bits_of, from_bits     a component as those bytes, in which form it is stored and exchanged
//   reduce                 the same number, small enough to be added to five more; a product already is
//   add, sub, mul, ...     with mul_add, sqr, sqr_add, conj_if, quarter_turn and times_cross_factor
//   eighth_butterfly       a <- a + w b and b <- a - w b, where w is the first or third power of the root of order 8
//   add_cosine_term, ...   the terms of a DFT of odd length, which fft/dft.cl puts together
//
// fft/stage.cl lists what its twiddles.cl and stage.cl define, and carry/carry.cl what its words.cl defines.

// Long functions are not inlined on a CPU, whose compiler would take minutes over the result.
#if HAS_LONG_CODE && !GPU_COMPILER
#define CALLED_ON_CPU static __attribute__((noinline))
#else
#define CALLED_ON_CPU INLINE
#endif

// A work-item holds up to 16 points in its registers, or 18 in a row whose first radix is 18.
enum { POINTS = 16, ROW_POINTS = RADIX > POINTS ? RADIX : POINTS };

// The direction of a transform is the sign of the exponent in its roots of unity.
enum { FORWARD = -1, INVERSE = 1 };

// scripts/kernel-report defines UNROLL_ALL, so that the length of a kernel tells how many instructions it runs.
#if HAS_LONG_CODE && !defined(UNROLL_ALL)
#define ROLLS_LOOPS 1
#else
#define ROLLS_LOOPS 0
#endif

// A loop that is unrolled only in a field with short code.
#if ROLLS_LOOPS
#define ROLLED(i, n) NOT_UNROLLED for (int i = 0; i < (n); ++i)
#else
#define ROLLED EACH
#endif

// Fully unrolled, a pass of the integer NTT has 12,000 instructions, and a GPU would stall on fetching them. So in a
// field with long code the steps of a pass's transforms are the iterations of one loop (fft/transform.cl). CPUs get
// straight code, because PoCL cannot compile such loops around barriers.
#define LOOPS_OVER_STEPS (ROLLS_LOOPS && GPU_COMPILER)

// The work-item's number, for use inside such a loop. Without this the compiler would compute every address that
// depends on it before the loop, and fill the registers with them.
INLINE uint recomputed(uint t, uint group_size) {
  return LOOPS_OVER_STEPS || AMD ? IN_GROUP(opaque_local_id(), group_size) : t;
}

// The same for the number of the work-group's task, for use after such a loop.
INLINE uint recomputed_task(uint g) { return LOOPS_OVER_STEPS || AMD ? opaque_task(g) : g; }
