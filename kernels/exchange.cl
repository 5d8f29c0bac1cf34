// Passes the points from one stage's holders to the next one's through local memory.
//
// A point's cell depends only on its lane and position, so a work-item writes the cells that it last read and needs no
// barrier before writing. A cell holds one piece of a point, and the pieces take turns.

typedef Piece Cell;
enum { BANKS = 128 / sizeof(Cell) };
#define LANE_CELLS(length) (((length) + BANKS - 1) / BANKS * BANKS)
#define EXCHANGE_CELLS(length) (2 * LANE_CELLS(length))

// In the last stage neighbouring work-items are 8 or 16 positions apart. The XOR spreads them over the banks.
INLINE uint scatter(Shape shape, uint position) {
  const uint apart = radix_of(shape, stages(shape) - 1) == 16 ? 16 : 8;
  return position ^ position / apart % BANKS;
}

// The cell of x[i]. scatter is linear over XOR, so all but a few bits of each address are an immediate offset.
INLINE local Cell* cell(local Cell* cells, Shape shape, int s, uint t, int i) {
  const uint radix = radix_of(shape, s), offset = scatter(shape, i % radix * span(shape, s + 1));
  const Butterfly b = butterfly_of(shape, s, t, i / radix);
  const uint first = scatter(shape, b.high * span(shape, s) + b.low) ^ b.lane * (BANKS / 2);
  const uint size = sizeof(Cell), first_byte = (b.lane * LANE_CELLS(span(shape, 0)) + first) * size;
  return (local Cell*)((local char*)cells + (first_byte ^ offset % BANKS * size)) + offset / BANKS * BANKS;
}

INLINE void move_piece(Piece (*held)[2], int k, local Cell* cells, Shape shape, int from, int to, uint t) {
  // Points stay within the holders of one sub-transform of the lower stage.
  const int lower = from < to ? from : to;
  const int team = lower == 0 ? work_items(shape) : span(shape, lower) / 8;
  if (k > 0) synchronize(team);
  if (holds_points(shape, from, t)) {
    EACH (i, points_held(shape, from)) *cell(cells, shape, from, t, i) = held[i][k];
  }
  synchronize(team);
  if (holds_points(shape, to, t)) {
    EACH (i, points_held(shape, to)) held[i][k] = *cell(cells, shape, to, t, i);
  } else if (LOOPS_OVER_STEPS) {
    EACH (i, points_held(shape, to)) held[i][k] = 0;
  }
}

INLINE void exchange(Z* x, int share, local Cell* cells, Shape shape, int from, int to, uint t) {
  Piece held[ROW_POINTS][2];
  EACH (i, points_held(shape, from)) to_pieces(held[i], x[i], share);
  move_piece(held, 0, cells, shape, from, to, t);
  if (pieces(share) > 1) move_piece(held, 1, cells, shape, from, to, t);
  EACH (i, points_held(shape, to)) x[i] = from_pieces(held[i], share);
  clear_from(x, shape, points_held(shape, to));
}
