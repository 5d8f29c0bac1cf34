// Where the points lie in device memory.
//
// Words 2j and 2j + 1 are the real and the imaginary part of point j. The points form a matrix of HEIGHT rows and
// COLUMNS columns, with j = row COLUMNS + column. Between the passes the columns have been transformed, so that each
// row belongs to one frequency of the column FFT. The rows are stored in the order in which that FFT's work-items hold
// them.

enum {
  COLUMNS = DEPTH * WIDTH,
  PITCH = COLUMNS + 4,
  WORDS = 2 * HEIGHT * COLUMNS,
  COLUMN_PAIRS = COLUMNS / 2,
  COLUMN_GROUP = HEIGHT / 8,
  ROW_GROUP = 2 * WIDTH / (RADIX > POINTS ? POINTS : RADIX),
};

// The index of a point in its buffer. Both passes work in place, so one layout must suit rows and columns alike. It is
// tiles of 4 x 4 points, of which a row has 64 consecutive bytes in FP64, and a pair of columns 128. The index is
// additive over arguments that have no bits in common, so callers can split it into a variable part and a constant
// offset.
INLINE uint matrix_index(uint row, uint column) {
  return row / 4 * (4 * PITCH) + column / 4 * 16 + row % 4 * 4 + column % 4;
}

// Stores a point for the column pass. A fused carry transforms the first pair of columns twice (passes/column_task.cl),
// so the points of that pair are also copied to spare columns past the last.
INLINE void store_for_carry(global Stored* matrix, size_t at, bool is_in_first_pair, Z point, int component) {
  store(matrix, at, point, component);
  if (FUSED_CARRY && is_in_first_pair) store(matrix, at + matrix_index(0, COLUMNS), point, component);
}

// The stored row whose frequency is the negative of that of `row`. Write a frequency with the radices of the stages as
// its digits, as k0 + 8 k1 + 128 k2 for the shape 8, 16, 16. Its row is stored as number 128 k2 + 16 k0 + k1: the last
// stage's digit stays on top, and the others are reversed. Negating keeps the low digits that are zero, negates the
// next, and complements the rest.
INLINE uint opposite_row(uint row) {
  const int last = stages(COLUMN_SHAPE) - 1;
  uint result = 0, borrow = 0;
  EACH (s, MOST_STAGES) {
    if (s > last) continue;
    const uint radix = radix_of(COLUMN_SHAPE, s);
    const uint unit = (s == last ? HEIGHT : span(COLUMN_SHAPE, s + 1)) / radix_of(COLUMN_SHAPE, last);
    const uint digit = row / unit % radix;
    result += (0 - digit - borrow) % radix * unit;
    borrow |= digit != 0;
  }
  return result;
}
