// Where the points lie in device memory.
//
// Words 2j and 2j + 1 form point j, and the points form a matrix of HEIGHT rows and DEPTH WIDTH columns, with
// j = row DEPTH WIDTH + column. After the column transform a row holds one frequency, and the rows are stored in the
// order in which that transform's work-items hold them.

enum {
  COLUMNS = DEPTH * WIDTH,
  WORDS = 2 * HEIGHT * COLUMNS,
  COLUMN_PAIRS = COLUMNS / 2,
  COLUMN_GROUP = HEIGHT / 8,
  ROW_GROUP = 2 * WIDTH / RADIX,
};

// The matrix is stored tile by tile, and a tile row by row. Scattered writes cost less than scattered reads, so each
// pass writes the tiling that suits the other. In place there is only one.
typedef struct {
  uint rows, columns;
} Tile;
#define FOR_ROWS ((Tile){FOR_ROWS_TILE})
#define FOR_COLUMNS ((Tile){FOR_COLUMNS_TILE})

// Additive over arguments that share no bits, which lets callers split off a constant part.
INLINE uint place(Tile tile, uint row, uint column) {
  return row / tile.rows * (tile.rows * COLUMNS) + column / tile.columns * (tile.rows * tile.columns) +
         row % tile.rows * tile.columns + column % tile.columns;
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
