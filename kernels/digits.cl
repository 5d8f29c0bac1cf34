// The irrational base: word n starts at bit ceil(p n / WORDS) and holds a balanced digit.
// R. Crandall and B. Fagin, "Discrete weighted transforms and large-integer arithmetic", 1994.
//
// Work-item t of column pair g owns 8 runs of 4 words, one in each of the rows t + COLUMN_GROUP i past the pair's first
// row. A run is one point of each lane, x[i] and x[RUNS + i].

enum { RUNS = 8, RUN = 4 };

INLINE uint word_number(uint g, uint t, int i, int j) {
  const uint row = ODD_PART == 1 ? t + COLUMN_GROUP * i : (first_row(2 * g) + t + COLUMN_GROUP * i) % HEIGHT;
  return 2 * COLUMNS * row + RUN * g + j;
}

// A digit in its natural place in device memory.
#if INTEGER
typedef long PlainDigit;
#else
typedef int PlainDigit;
#endif

// The exponent is an argument, so that one program serves every exponent of its length.
typedef struct {
  ulong fraction_step;  // the fraction of word 1, in units of 2^-64
  uint wide_below;      // a word with a smaller fraction is one bit wider
  int narrow_width;
} Base;

// A word's fraction is ceil(p n / WORDS) - p n / WORDS, in units of 2^-32 and too large by at most two of them. True
// fractions are at least 16 units apart, so a sum of three wraps and compares exactly as the true sum does.
INLINE uint fraction_of(Base base, uint n) { return (uint)(n * base.fraction_step >> 32) + 1; }
INLINE int width_of(Base base, uint n) { return base.narrow_width + (fraction_of(base, n) < base.wide_below); }
