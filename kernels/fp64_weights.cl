// Between digits and the parts of complex points. A word's weight is 2^fraction, the product of three table entries
// (for its work-item, its column pair and its slot), halved for each time that their fractions add up to 1.

typedef struct {
  double forward, inverse;
} Weight;

typedef struct {
  Weight of[SLOTS];
} SlotWeights;

INLINE double times_two_to(double x, int exponent) {
  return as_double((int2)(as_int2(x).x, as_int2(x).y + exponent * (1 << 20)));
}

INLINE Weight weight_product(Weight a, Weight b, bool wraps) {
  const Weight product = {times_two_to(a.forward * b.forward, -wraps), times_two_to(a.inverse * b.inverse, wraps)};
  return product;
}

INLINE Part weigh(int digit, Weight weight) { return digit * weight.forward; }

// The nearest integer to the unweighted part. `error` is its distance, or 1 if the part is too large to be rounded.
INLINE long unweigh(Part part, Weight weight, float* error) {
  const double magic = 0x1.8p52;  // Adding it leaves the integer in the low bits.
  const double rounded = fma(part, weight.inverse, magic);
  const long integer = as_ulong(rounded) - as_ulong(magic);
  const bool in_range = as_ulong(rounded) >> 52 == as_ulong(magic) >> 52;
  *error = in_range ? fabs((float)fma(part, weight.inverse, magic - rounded)) : 1;
  return integer;
}

// The tables' inverse weights also undo the growth of a whole transform, but a residue has had only that of a column.
INLINE Weight without_row_growth(Weight weight) {
  weight.inverse *= COLUMNS;
  return weight;
}
