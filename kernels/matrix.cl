// Where the points lie in device memory.
//
// Words 2j and 2j + 1 form point j, and the points form a matrix of HEIGHT rows and DEPTH WIDTH columns, with
// j = row DEPTH WIDTH + column. After the column transform a row holds one frequency, and the rows are stored in the
// order in which that transform's work-items hold them.

enum {
  COLUMNS = DEPTH * WIDTH,
  PITCH = COLUMNS + 4,
  WORDS = 2 * HEIGHT * COLUMNS,
  COLUMN_PAIRS = COLUMNS / 2,
  COLUMN_GROUP = HEIGHT / 8,
  ROW_GROUP = 2 * WIDTH / (RADIX > POINTS ? POINTS : RADIX),
};

// Both passes work in place, on tiles of 4 rows by 4 columns. A row has 64 bytes of each tile, and a pair of
// columns 128. The place is additive over arguments that share no bits, so callers split off a constant.
INLINE uint place(uint row, uint column) { return row / 4 * (4 * PITCH) + column / 4 * 16 + row % 4 * 4 + column % 4; }

// The fused carry transforms the first two columns twice, so the pass before it leaves a copy of them past the last.
INLINE void store_for_carry(global Stored* matrix, size_t at, bool is_in_first_pair, Z point, int share) {
  store(matrix, at, point, share);
  if (FUSED_CARRY && is_in_first_pair) store(matrix, at + place(0, COLUMNS), point, share);
}

// The stored row of the frequency opposite to that of `row`. The top digit of a stored row is the top digit of its
// frequency, and the others are reversed. Negation keeps low zero digits, negates the next and complements the rest.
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
