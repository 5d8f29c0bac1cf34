// From a product's points to digits and carries, and from digits to the points of the next factor.

// What the kernels have seen go wrong, or nearly so. The host reads it and clears it.
typedef struct {
  uint max_roundoff, max_carry;  // the bits of floats, which order as integers do
  uint gave_up;                  // a work-group waited in vain for another
  uint next_ticket;
  float2 squared_roundoff[COLUMN_PAIRS];  // a sum and a count, from one work-item of each column pair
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

INLINE void weigh_digits(Z* x, const Digits* digits, Words words) {
  EACH (point, POINTS) {
    const int i = point % RUNS, j = point / RUNS * 2;
    x[point] = join(weigh(digits->of[i][j], words, i, j), weigh(digits->of[i][j + 1], words, i, j + 1));
  }
}

// Rounds each run and carries through it.
INLINE void carry_quickly(Digits* digits, long* carry_out, const Z* x, Words words) {
  EACH (i, RUNS) {
    double carry = rounder(words, i, 0);
    EACH (j, RUN) {
      digits->of[i][j] = unweigh(part_of(x, i, j), carry, words, i, j);
      carry = carry_from(&digits->of[i][j], words, i, j);
    }
    carry_out[i] = units_in(carry, rounder(words, i, RUN));
  }
}

INLINE void raise_to(global uint* maximum, float value) {
  if (as_uint(value) > peek((global int*)maximum)) atomic_max(maximum, as_uint(value));
}

// The same, but applies `affine` and reports to `watch`, if any.
INLINE void carry_carefully(Digits* digits, long* carry_out, const Z* x, Words words, Affine affine,
                            global Watch* watch) {
  float max_error = 0, squared_error = 0, max_carry = 0;
  EACH (i, RUNS) {
    const uint addend_at = affine.word - word_number(words.g, words.t, i, 0);
    double carry = rounder(words, i, 0);
    EACH (j, RUN) {
      const Digit product = unweigh(part_of(x, i, j), rounder(words, i, j), words, i, j);
      const float error = roundoff(part_of(x, i, j), product, words, i, j);
      max_error = fmax(max_error, error), squared_error += error * error;
      if (addend_at == j) carry = as_double(as_ulong(carry) + affine.amount);
      digits->of[i][j] = fma(product, affine.factor, carry - rounder(words, i, j));
      carry = carry_from(&digits->of[i][j], words, i, j);
    }
    carry_out[i] = units_in(carry, rounder(words, i, RUN));
    max_carry = fmax(max_carry, fabs((float)carry_out[i]));
  }
  if (!watch) return;
  raise_to(&watch->max_roundoff, max_error), raise_to(&watch->max_carry, max_carry);
  if (words.t == words.g % COLUMN_GROUP) watch->squared_roundoff[words.g] += (float2)(squared_error, RUNS * RUN);
}

// Adds each run's incoming carry to its first `reach` words. The last of them keeps what is left, and so may end a
// little outside the balanced range.
INLINE void absorb_carries(Digits* digits, const long* carry_in, Words words, int reach) {
  EACH (i, RUNS) {
    Digit* run = digits->of[i];
    run[0] += to_digit(carry_in[i], words, i, 0);
    EACH (j, reach - 1) run[j + 1] += carry_from(&run[j], words, i, j) - rounder(words, i, j + 1);
  }
}

// Where the carry out of run i of (g, t) goes, as an index by the column pair and row that take it. The last pair
// carries into the first pair of the next row, and the last row into the first, because 2^p = 1.
INLINE uint carry_source(uint g, uint t, int i) { return g * HEIGHT + COLUMN_GROUP * i + t; }
INLINE uint carry_target(uint g, uint t, int i) {
  return g + 1 < COLUMN_PAIRS ? carry_source(g + 1, t, i) : (COLUMN_GROUP * i + t + 1) % HEIGHT;
}
