// From a product's points to digits and carries, and from digits to the points of the next factor.

// What the kernels have seen go wrong, or nearly so. The host reads it and clears it.
typedef struct {
  uint max_roundoff, max_carry;  // the bits of floats, which order as integers do
  uint lost_carries;
  uint next_ticket;
  float2 squared_roundoff[COLUMN_PAIRS];  // a sum and a count, from one work-item of each column pair
} Watch;

// x <- factor x + amount 2^(the first bit of word), after a product.
typedef struct {
  int factor;
  uint word;
  long amount;
} Affine;

// A work-item's words.
typedef struct {
  const Base* base;
  const SlotWeights* slots;
  uint t, g;
  uint fraction;  // of slot 0
  Weight weight;
} Words;

// `weights` has an entry for each work-item, and then one for each column pair.
INLINE Words words_of(const Base* base, const SlotWeights* slots, global const Weight* weights, uint g, uint t) {
  const uint of_item = fraction_of(base, 2 * COLUMNS * t), fraction = of_item + fraction_of(base, RUN * g);
  const Words words = {base, slots,    t,
                       g,    fraction, weight_product(weights[t], weights[COLUMN_GROUP + g], fraction < of_item)};
  return words;
}

INLINE uint word_number(Words words, int slot) {
  return 2 * COLUMNS * words.t + RUN * words.g + WORDS / RUNS * (slot / RUN) + slot % RUN;
}
INLINE uint slot_fraction(Words words, int slot) { return words.fraction + words.base->slot_fraction[slot]; }
INLINE int slot_width(Words words, int slot) { return width_of(words.base, slot_fraction(words, slot)); }
INLINE Weight slot_weight(Words words, int slot) {
  return weight_product(words.weight, words.slots->of[slot], slot_fraction(words, slot) < words.fraction);
}

// A run is one point of each lane.
INLINE Part slot_part(const Z* x, int slot) {
  const Z point = x[slot / RUN + RUNS * (slot % RUN / 2)];
  return slot % 2 ? point.y : point.x;
}

INLINE void weigh_digits(Z* x, const int* digit, Words words) {
  EACH (i, POINTS) {
    const int slot = i % RUNS * RUN + i / RUNS * 2;
    x[i] = join(weigh(digit[slot], slot_weight(words, slot)), weigh(digit[slot + 1], slot_weight(words, slot + 1)));
  }
}

INLINE void raise_to(global uint* maximum, float value) {
  if (as_uint(value) > peek((global int*)maximum)) atomic_max(maximum, as_uint(value));
}

// Rounds each run and carries through it. Only a careful carry applies `affine` and reports to `watch`, if any.
INLINE void carry_runs(int* digit, long* carry_out, const Z* x, Words words, bool careful, Affine affine,
                       global Watch* watch) {
  float max_error = 0, squared_error = 0, max_carry = 0;
  EACH (i, RUNS) {
    long carry = 0;
    EACH (j, RUN) {
      const int slot = RUN * i + j, width = slot_width(words, slot);
      float error;
      long sum = unweigh(slot_part(x, slot), slot_weight(words, slot), &error);
      if (careful) sum = sum * affine.factor + (word_number(words, slot) == affine.word ? affine.amount : 0);
      sum += carry;
      digit[slot] = low_digit(sum, width), carry = high_part(sum, width);
      if (!careful && CARRY_BITS == 32) carry = (int)carry;
      max_error = fmax(max_error, error), squared_error += error * error;
      max_carry = fmax(max_carry, fabs((float)carry));
    }
    carry_out[i] = carry;
  }
  if (!careful || !watch) return;
  raise_to(&watch->max_roundoff, max_error), raise_to(&watch->max_carry, max_carry);
  if (words.t == words.g % COLUMN_GROUP) watch->squared_roundoff[words.g] += (float2)(squared_error, SLOTS);
}

// Adds each run's incoming carry to its first `reach` words. The last of them keeps what is left, and so may end a
// little outside the balanced range.
INLINE void absorb_carries(int* digit, const long* carry_in, Words words, int reach, bool is_short) {
  EACH (i, RUNS) {
    long carry = carry_in[i];
    EACH (j, reach - 1) {
      const int slot = RUN * i + j, width = slot_width(words, slot);
      const long sum = carry + digit[slot];
      digit[slot] = low_digit(sum, width);
      carry = is_short ? (int)(sum - digit[slot]) >> width : high_part(sum, width);
    }
    digit[RUN * i + reach - 1] += (int)carry;
  }
}

// Where the carry out of run i of (g, t) goes, as an index by the column pair and row that take it. The last pair
// carries into the first pair of the next row, and the last row into the first, because 2^p = 1.
INLINE uint carry_source(uint g, uint t, int i) { return g * HEIGHT + COLUMN_GROUP * i + t; }
INLINE uint carry_target(uint g, uint t, int i) {
  return g + 1 < COLUMN_PAIRS ? carry_source(g + 1, t, i) : (COLUMN_GROUP * i + t + 1) % HEIGHT;
}
