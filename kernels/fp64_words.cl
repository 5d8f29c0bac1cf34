// Weights and rounding for FP64, without integer arithmetic and without asking how wide a word is.
//
// Word n has the weight 2^fraction(n). We take the product of a weight for the work-item and one for the word's place
// in it, which is twice too large where their fractions add up to 1. Rather than correct it, we let each word count in
// a unit of its own: a power of two that takes up that factor and the word's first bit within its run. The words of a
// run then add as they are, and a carry is whatever is a whole number of the next word's unit.

typedef struct {
  double forward, inverse;
} Weight;

// For word j of run i of work-item 0 in column pair 0. Word RUN is the one that takes the run's carry.
typedef struct {
  Weight weight[RUNS][RUN];
  uint wraps_above[RUNS][RUN + 1];  // a work-item with a larger fraction has half the unit
  int rounder_high[RUNS][RUN + 1];  // the high half of the rounder otherwise
} Places;

// A work-item's words.
typedef struct {
  const Places* places;
  uint g, t;
  uint fraction;  // of the first word
  Weight weight;
} Words;

// `weights` has an entry for each work-item and then one for each column pair, whose inverse also undoes the growth of
// the transforms.
INLINE Words words_of(Base base, const Places* places, global const Weight* weights, uint g, uint t) {
  const uint of_item = fraction_of(base, word_number(0, t, 0, 0)), fraction = of_item + fraction_of(base, RUN * g);
  const Weight item = weights[t], pair = weights[COLUMN_GROUP + g];
  const bool wraps = fraction < of_item;
  const Weight weight = {item.forward * pair.forward * (wraps ? 0.5 : 1),
                         item.inverse * pair.inverse * (wraps ? 2 : 1)};
  const Words words = {places, g, t, fraction, weight};
  return words;
}

// For a residue, which has had the growth of the column transform alone.
INLINE Words without_row_growth(Words words) {
  words.weight.inverse *= COLUMNS;
  return words;
}

// 1.5 2^52 units. Adding it rounds to a whole number of units, and leaves that number in the low bits.
INLINE double rounder(Words words, int i, int j) {
  const bool wraps = words.fraction > words.places->wraps_above[i][j];
  return as_double((int2)(0, words.places->rounder_high[i][j] - (wraps ? 1 << 20 : 0)));
}
INLINE long units_in(double rounded, double rounder) { return as_ulong(rounded) - as_ulong(rounder); }

// A whole number of one word's unit.
typedef double Digit;
INLINE Digit to_digit(long n, Words words, int i, int j) {
  return as_double(as_ulong(rounder(words, i, j)) + n) - rounder(words, i, j);
}
INLINE long from_digit(Digit digit, Words words, int i, int j) {
  return units_in(digit + rounder(words, i, j), rounder(words, i, j));
}

INLINE Part weigh(Digit digit, Words words, int i, int j) {
  return digit * (words.weight.forward * words.places->weight[i][j].forward);
}

INLINE double inverse_weight(Words words, int i, int j) {
  return words.weight.inverse * words.places->weight[i][j].inverse;
}

// The digit nearest to the unweighted part, plus `carry`, which is given with its rounder added.
INLINE Digit unweigh(Part part, double carry, Words words, int i, int j) {
  return fma(part, inverse_weight(words, i, j), carry) - rounder(words, i, j);
}

// How far the part was from its digit, in units; or 1 if it was too large to be rounded.
INLINE float roundoff(Part part, Digit digit, Words words, int i, int j) {
  const int high = as_int2(rounder(words, i, j)).y;
  const double per_unit = as_double((int2)(0, (2 * 1023 + 52 - (high >> 20)) << 20));
  const float error = (float)(fma(part, inverse_weight(words, i, j), -digit) * per_unit);
  return fabs(digit) * per_unit < 0x1p51 ? fabs(error) : 1;
}

// Leaves a balanced digit in word j. Returns the rest, with the rounder of word j + 1 added.
INLINE double carry_from(Digit* digit, Words words, int i, int j) {
  const double carry = *digit + rounder(words, i, j + 1);
  *digit -= carry - rounder(words, i, j + 1);
  return carry;
}
