// The irrational base: word n starts at bit ceil(p n / WORDS) and holds a balanced digit.
// R. Crandall and B. Fagin, "Discrete weighted transforms and large-integer arithmetic", 1994.
//
// Work-item t of column pair g owns 8 runs of 4 words, one in each of the rows t + COLUMN_GROUP i. Word j of its run i
// is its slot 4 i + j, and has the number n = 2 COLUMNS t + 4 g + WORDS / 8 i + j.

enum { RUNS = 8, RUN = 4, SLOTS = RUNS * RUN };

// All that depends on the exponent. It is an argument, so that one program serves every exponent of its length.
// A word's fraction is ceil(p n / WORDS) - p n / WORDS, in units of 2^-32 and rounded up by at most two of them. True
// fractions are at least 16 units apart, so a sum of three wraps and compares exactly as the true sum does.
typedef struct {
  ulong fraction_step;  // the fraction of word 1, in units of 2^-64
  uint wide_below;      // a word with a smaller fraction is one bit wider
  int narrow_width;
  uint slot_fraction[SLOTS];
} Base;

INLINE uint fraction_of(const Base* base, uint n) { return (uint)(n * base->fraction_step >> 32) + 1; }
INLINE int width_of(const Base* base, uint fraction) { return base->narrow_width + (fraction < base->wide_below); }

// The digit d with -2^(width - 1) <= d < 2^(width - 1) that is congruent to `sum`, and what remains to be carried.
INLINE int low_digit(long sum, int width) { return (int)((uint)sum << (32 - width)) >> (32 - width); }
INLINE long high_part(long sum, int width) { return (sum - low_digit(sum, width)) >> width; }
