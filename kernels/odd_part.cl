// Makes the odd factor of an integer length a dimension of its own, which needs no roots (Good and Thomas).
// engine/opencl/odd_part.h is the host's side. ODD_PART is that factor, or 1 where it is an ordinary radix.
//
// The columns go in blocks of 8, and a block's number modulo ODD_PART is its odd digit. Each unit of that digit stands
// for ODD_STEP points, which the roots of power-of-two order cannot tell from none. What is left of a column's number
// is its twist. So a column begins at another row than the first, and ODD_PART columns share each table of roots.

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
