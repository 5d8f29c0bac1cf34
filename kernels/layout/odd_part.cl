// Makes the odd factor of the length a dimension of its own, which needs no twiddles (the prime-factor algorithm of
// Good and Thomas). ODD_PART is that factor. It is 1 in FP64 and in short rows, and then everything here is the
// identity. engine/opencl/transform/odd_part.h is the host's side.
//
// The columns go in blocks of 8, and a block's number modulo ODD_PART is its odd digit. Each unit of that digit stands
// for ODD_STEP points. That is a multiple of the largest power of two in the number of points, so it makes no
// difference to a root whose order is a power of two. What remains of a column's number is its twist, which selects its
// twiddles. As a result a column's FFT begins at a row other than the first, and ODD_PART columns share each table of
// twiddles.

enum { EVEN_PART = RADIX / ODD_PART, ROW_TWISTS = WIDTH / ODD_PART };

INLINE uint odd_digit(uint column) { return column / 8 % ODD_PART; }

// The point that a column's transform takes as its first lies in this row. It may exceed HEIGHT.
INLINE uint first_row(uint column) {
  return ODD_PART == 1 ? 0 : (odd_digit(column) * ODD_STEP + COLUMNS - 1 - column) / COLUMNS;
}

INLINE uint twist_of(uint column) {
  const uint rest = column + first_row(column) * COLUMNS - odd_digit(column) * ODD_STEP;
  return ODD_PART == 1 ? column : rest / (8 * ODD_PART) * 8 + column % 8;
}

// Each part of a stored row is in the order of the odd digits, and then of the twists.
INLINE uint stored_column(uint column) {
  if (ODD_PART == 1 || column == COLUMNS) return column;  // the copy of the first pair
  const uint twist = twist_of(column);
  return twist / ROW_TWISTS * WIDTH + odd_digit(column) * ROW_TWISTS + twist % ROW_TWISTS;
}

// How far the point d of a row's first butterfly is from its point 0.
INLINE int first_stage_offset(int d) { return d % ODD_PART * ROW_TWISTS + d % EVEN_PART * (WIDTH / RADIX); }
