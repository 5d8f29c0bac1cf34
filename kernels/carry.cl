// From a product's points to digits and carries, and from digits to the points of the next factor.

// What the kernels have seen go wrong, or nearly so. The host reads it and clears it.
typedef struct {
  uint gave_up;  // a work-group waited in vain for another
  uint next_ticket;
  // The bits of floats, which order as integers do. A single word for all work-items would make them queue for it.
  uint max_roundoff[COLUMN_GROUP], max_carry[COLUMN_GROUP];
  float2 squared_roundoff[COLUMN_PAIRS];  // a sum and a count, from one run of each column pair
} Watch;

// x <- factor x + amount 2^(the first bit of word), after a product.
typedef struct {
  int factor;
  uint word;
  long amount;
} Affine;

typedef struct {
  Digit of[RUNS][RUN];
} Digits;

INLINE Part part_of(const Z* x, int i, int j) { return j % 2 ? x[j / 2 * RUNS + i].y : x[j / 2 * RUNS + i].x; }

CALLED_ON_CPU void weigh_digits(Z* x, const Digits* digits, Words words) {
  EACH (point, POINTS) {
    const int i = point % RUNS, j = point / RUNS * 2;
    x[point] = join(weigh(digits->of[i][j], words, i, j), weigh(digits->of[i][j + 1], words, i, j + 1));
  }
}

// Rounds each run and carries through it.
CALLED_ON_CPU void carry_quickly(Digits* digits, long* carry_out, const Z* x, Words words) {
  EACH (i, RUNS) {
    Carry carry = no_carry(words, i);
    EACH (j, RUN) carry = carry_product(&digits->of[i][j], part_of(x, i, j), carry, words, i, j);
    carry_out[i] = carry_out_of_run(carry, words, i);
  }
}

// What one work-item saw of the arithmetic's errors.
typedef struct {
  float max_roundoff, max_carry;
  float squared_roundoff;  // of its first run
} Findings;

// The same, with a factor, and looking at every word.
CALLED_ON_CPU Findings carry_carefully(Digits* digits, long* carry_out, const Z* x, Words words, int factor) {
  Findings findings = {0, 0, 0};
  uint2 max_error = (uint2)(0, 0);
  EACH (i, RUNS) {
    Carry carry = no_carry(words, i);
    EACH (j, RUN) {
      const uint2 error = error_of(part_of(x, i, j), words, i, j);
      max_error = max(max_error, error);
      if (i == 0) findings.squared_roundoff += error_size(error) * error_size(error);
      carry = carry_multiple(&digits->of[i][j], factor, part_of(x, i, j), carry, words, i, j);
    }
    carry_out[i] = carry_out_of_run(carry, words, i);
    findings.max_carry = fmax(findings.max_carry, fabs((float)carry_out[i]));
  }
  findings.max_roundoff = error_size(max_error);
  return findings;
}

INLINE void report(global Watch* watch, Findings findings, Words words) {
  atomic_max(watch->max_roundoff + words.t, as_uint(findings.max_roundoff));
  atomic_max(watch->max_carry + words.t, as_uint(findings.max_carry));
  if (words.t == words.g % COLUMN_GROUP) watch->squared_roundoff[words.g] += (float2)(findings.squared_roundoff, RUN);
}

// The addend goes to its word after the carry. One digit of a few times the usual size does no harm.
INLINE void add_amount(Digits* digits, Affine affine, Words words) {
  const uint first = word_number(words.g, words.t, 0, 0), at = affine.word - first + (affine.word < first ? WORDS : 0);
  if (at % (WORDS / RUNS) >= RUN) return;
  EACH (i, RUNS) {
    EACH (j, RUN) digits->of[i][j] += to_digit(at == word_number(0, 0, i, j) ? affine.amount : 0, words, i, j);
  }
}

// Adds each run's incoming carry to its first `reach` words. The last of them keeps what is left, and so may end a
// little outside the balanced range.
INLINE void absorb_carries(Digits* digits, const long* carry_in, Words words, int reach) {
  EACH (i, RUNS) {
    Digit* run = digits->of[i];
    run[0] += to_digit(carry_in[i], words, i, 0);
    EACH (j, reach - 1) run[j + 1] += carry_as_digit(carry_from(&run[j], words, i, j), words, i, j + 1);
  }
}

// The carries out of column pair g wait in a slot, by the row that takes them. The last pair carries into the first
// pair of the next row, and the last row into the first, because 2^p = 1.
//
// A fused carry needs hardly more slots than there are work-groups running, and a ring of that many stays in the cache.
// That saves up to 4% of a squaring in FP64. Integers gain nothing from it, and lose up to 3% waiting for their turns.
// A ring relies on the order of accesses to different words. Without one, each word is used once in a launch.
enum { RING = FUSED_CARRY && !INTEGER && ORDERS_GLOBAL_MEMORY ? RESIDENT(COLUMN_GROUP) + 1 : COLUMN_PAIRS };
enum { SLOTS = RING < COLUMN_PAIRS ? RING : COLUMN_PAIRS };

INLINE uint pair_before(uint g) { return (g == 0 ? COLUMN_PAIRS : g) - 1; }
INLINE uint carry_source(uint g, uint t, int i) { return pair_before(g) % SLOTS * HEIGHT + COLUMN_GROUP * i + t; }
INLINE uint carry_target(uint g, uint t, int i) {
  const uint rows_on = first_row(2 * g) + (g + 1 == COLUMN_PAIRS ? 1 : 0 - first_row(2 * g + 2));
  return g % SLOTS * HEIGHT + (COLUMN_GROUP * i + t + rows_on) % HEIGHT;
}
