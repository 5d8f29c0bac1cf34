// Moves the points through local memory, from the work-items that hold them in one stage to those that hold them in the
// next.
//
// A point's cell depends only on its side and its position. So a work-item writes exactly the cells that it last read,
// and needs no barrier before writing. A cell holds a whole point, a half or a quarter, as the plan's `exchange` says.
// Smaller cells need less local memory but more barriers, since the pieces of a point go one after another.

#if CELL_BYTES == 16
typedef ulong2 Cell;
INLINE void to_pieces(Cell* to, ulong2 bits) { to[0] = bits; }
INLINE ulong2 from_pieces(const Cell* from) { return from[0]; }
#elif CELL_BYTES == 8
typedef ulong Cell;
INLINE void to_pieces(Cell* to, ulong2 bits) { to[0] = bits.x, to[1] = bits.y; }
INLINE ulong2 from_pieces(const Cell* from) { return (ulong2)(from[0], from[1]); }
#else
typedef uint Cell;
INLINE void to_pieces(Cell* to, ulong2 bits) {
  to[0] = split(bits.x).x, to[1] = split(bits.x).y, to[2] = split(bits.y).x, to[3] = split(bits.y).y;
}
INLINE ulong2 from_pieces(const Cell* from) { return (ulong2)(joined(from[0], from[1]), joined(from[2], from[3])); }
#endif

enum { PIECES = 16 / CELL_BYTES };
enum { BANKS = 128 / sizeof(Cell) };
#define WHOLE_BANKS(cells) (((cells) + BANKS - 1) / BANKS * BANKS)
#define EXCHANGE_CELLS(length) (2 * LINE_CELLS(length))

// In the last stage, neighbouring work-items want points that are so many positions apart. There are two ways to spread
// those over the banks, and each has its own cell(), which returns the cell of x[i] in stage s.
INLINE uint last_stride(Shape shape) { return radix_of(shape, stages(shape) - 1) == 16 ? 16 : 8; }

#if PADS_CELLS

// A spare cell follows each stride. That takes an eighth more memory, but all of the address that depends on i is a
// constant offset, which costs no instruction.
#define LINE_CELLS(length) (WHOLE_BANKS((length) + (length) / 8) + BANKS / 2)
INLINE uint padded(Shape shape, uint position) { return position + position / last_stride(shape); }

INLINE local Cell* cell(local Cell* cells, Shape shape, int s, uint t, int i) {
  const uint radix = radix_of(shape, s), offset = padded(shape, i % radix * span(shape, s + 1));
  const Butterfly b = butterfly_of(shape, s, t, i / radix);
  const uint first = b.side * LINE_CELLS(span(shape, 0)) + padded(shape, b.high * span(shape, s) + b.low);
  // Counted in cells, the two parts would be added before they are scaled, for each point.
  return (local Cell*)((local char*)cells + first * (uint)sizeof(Cell)) + offset;
}

#else

// An XOR needs no spare cells. scatter() is linear over XOR, so nearly all of the address that depends on i is a
// constant offset.
#define LINE_CELLS(length) WHOLE_BANKS(length)
INLINE uint scatter(Shape shape, uint position) { return position ^ position / last_stride(shape) % BANKS; }

INLINE local Cell* cell(local Cell* cells, Shape shape, int s, uint t, int i) {
  const uint radix = radix_of(shape, s), offset = scatter(shape, i % radix * span(shape, s + 1));
  const Butterfly b = butterfly_of(shape, s, t, i / radix);
  const uint first = scatter(shape, b.high * span(shape, s) + b.low) ^ b.side * (BANKS / 2);
  const uint size = sizeof(Cell), first_byte = (b.side * LINE_CELLS(span(shape, 0)) + first) * size;
  return (local Cell*)((local char*)cells + (first_byte ^ offset % BANKS * size)) + offset / BANKS * BANKS;
}

#endif

INLINE void move_piece(Cell (*held)[PIECES], int k, local Cell* cells, Shape shape, int from, int to, uint t) {
  // Points move only among the work-items that share a sub-transform of the lower stage, so only those must wait for
  // each other.
  const int lower = from < to ? from : to;
  const int team = lower == 0 ? work_items(shape) : span(shape, lower) / 8;
  if (k > 0) synchronize(team);
  if (holds_points(shape, from, t)) {
    EACH (i, points_held(shape, from)) *cell(cells, shape, from, t, i) = held[i][k];
  }
  synchronize(team);
  if (holds_points(shape, to, t)) {
    EACH (i, points_held(shape, to)) held[i][k] = *cell(cells, shape, to, t, i);
  } else if (CLEARS_UNUSED_POINTS) {
    EACH (i, points_held(shape, to)) held[i][k] = 0;
  }
}

INLINE void exchange(Z* x, int component, local Cell* cells, Shape shape, int from, int to, uint t) {
  Cell held[ROW_POINTS][PIECES];
  EACH (i, points_held(shape, from)) to_pieces(held[i], bits_of(x[i], component));
  // Beside the first component, there is no room to keep the second's scattered addresses from one piece to the next.
  const bool recomputes = component > 0 && !PADS_CELLS;
#define MOVE(k)                                                  \
  if (k < PIECES && k * CELL_BYTES < component_bytes(component)) \
  move_piece(held, k % PIECES, cells, shape, from, to, k > 0 && recomputes ? recomputed(t, work_items(shape)) : t)
  MOVE(0);
  MOVE(1);
  MOVE(2);
  MOVE(3);
  EACH (i, points_held(shape, to)) x[i] = from_bits(from_pieces(held[i]), component);
  clear_from(x, shape, points_held(shape, to));
}
