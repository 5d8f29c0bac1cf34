// The words of the irrational-base discrete weighted transform (IBDWT). Word n starts at bit ceil(p n / WORDS) and
// holds a balanced digit. It is either little, with floor(p / WORDS) bits, or big, with one more. R. Crandall and B.
// Fagin, "Discrete weighted transforms and large-integer arithmetic", 1994.
//
// Two neighbouring columns give each row four consecutive words, which are called a run. At the carry, work-item t of
// column pair g holds 8 runs: those of the rows t + COLUMN_GROUP i, counted from the pair's first row. Run i is made of
// the points x[i] and x[RUNS + i], one from each column.

enum { RUNS = 8, RUN = 4 };

// The remainder leaves i out. In a loop over i, LLVM would count in integers of log2(HEIGHT) bits, which SPIR-V lacks.
INLINE uint word_number(uint g, uint t, int i, int j) {
  const uint row = (ODD_PART == 1 ? t : (first_row(2 * g) + t) % HEIGHT) + COLUMN_GROUP * i;
  return 2 * COLUMNS * (ODD_PART > 1 && row >= HEIGHT ? row - HEIGHT : row) + RUN * g + j;
}

// The exponent is an argument, so that one program serves every exponent of its length.
typedef struct {
  ulong fraction_step;  // the fraction of word 1, in units of 2^-64
  uint big_below;       // a word with a smaller fraction is big
  int little_width;
} Base;

// A word's fraction is ceil(p n / WORDS) - p n / WORDS, and its weight is 2 to that power. The result is in units of
// 2^-32, and is too large by at most two of them. True fractions are at least 16 units apart, so a sum of three results
// wraps around and compares exactly as the true sum does.
INLINE uint fraction_of(Base base, uint n) { return (uint)(n * base.fraction_step >> 32) + 1; }
INLINE int width_of(Base base, uint n) { return base.little_width + (fraction_of(base, n) < base.big_below); }
