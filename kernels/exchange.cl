// Passes the points from one stage's holders to the next one's through local memory.
//
// A point's cell depends only on its lane and position, so a work-item writes the cells that it last read and needs no
// barrier before writing. A cell holds one piece of a point. With WHOLE_POINTS each piece has a plane of cells to
// itself; otherwise the pieces take turns in one.

typedef Piece Cell;
enum { BANKS = 128 / sizeof(Cell), PLANES = WHOLE_POINTS ? PIECES : 1 };
#define LANE_CELLS(length) (((length) + BANKS - 1) / BANKS * BANKS)
#define EXCHANGE_CELLS(length) (PLANES * 2 * LANE_CELLS(length))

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
  return cells + (b.lane * LANE_CELLS(span(shape, 0)) + (first ^ offset % BANKS)) + offset / BANKS * BANKS;
}

INLINE int points_held(Shape shape, int s) { return butterflies(shape, s) * radix_of(shape, s); }

// Moves as many pieces of each point as there are planes, from piece `first` on.
INLINE void move_pieces(Piece (*pieces)[PIECES], int first, local Cell* cells, Shape shape, int from, int to, uint t) {
  if (first >= PIECES) return;
  // Points stay within the holders of one sub-transform of the lower stage.
  const int lower = from < to ? from : to, plane = 2 * LANE_CELLS(span(shape, 0));
  const int team = lower == 0 ? 2 * span(shape, 1) / butterflies(shape, 0) : span(shape, lower) / 8;
  if (first > 0) synchronize(team);
  if (holds_points(shape, from, t)) {
    EACH (i, points_held(shape, from))
      EACH (k, PLANES) cell(cells, shape, from, t, i)[k * plane] = pieces[i][first + k];
  }
  synchronize(team);
  if (holds_points(shape, to, t)) {
    EACH (i, points_held(shape, to))
      EACH (k, PLANES) pieces[i][first + k] = cell(cells, shape, to, t, i)[k * plane];
  }
}

INLINE void exchange(Z* x, local Cell* cells, Shape shape, int from, int to, uint t) {
  Piece pieces[POINTS][PIECES];
  EACH (i, points_held(shape, from))
    EACH (k, PIECES) pieces[i][k] = piece_of(x[i], k);
  move_pieces(pieces, 0, cells, shape, from, to, t);
  move_pieces(pieces, PLANES, cells, shape, from, to, t);
  move_pieces(pieces, 2 * PLANES, cells, shape, from, to, t);
  EACH (i, points_held(shape, to)) x[i] = from_pieces(pieces[i]);
}
