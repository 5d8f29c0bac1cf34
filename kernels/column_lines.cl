// The transforms of a pair of columns, from memory to a work-group's points and from its digits back to memory.

// Where work-item t of column pair g has x[i] on the frequency side of the transform.
INLINE size_t in_column(uint g, uint t, int i) {
  const int last = stages(COLUMN_SHAPE) - 1, radix = radix_of(COLUMN_SHAPE, last);
  const Butterfly b = butterfly_of(COLUMN_SHAPE, last, t, i / radix);
  return (size_t)place(b.high, 2 * g + b.lane) + place(i % radix * (HEIGHT / radix), 0);
}

INLINE void fetch_columns(global const Stored* matrix, int share, uint g, uint t) {
  if (t % 2 != 0) return;
  EACH (i, POINTS) fetch(matrix, in_column(g, t, i), share);
}

INLINE void inverse_share(Z* x, int share, local Cell* cells, global Stored* in, Transform inverse, uint g, uint t) {
  if (share >= SHARES) return;
  Z y[POINTS];
  EACH (i, POINTS) y[i] = load(in, in_column(g, t, i), share);
  if (share + 1 < SHARES) fetch_columns(in, share + 1, g, t);
  if (share > 0) synchronize(COLUMN_GROUP);
  transform(y, share, cells, inverse, t);
  EACH (i, POINTS) x[i] = share == 0 ? y[i] : joined_shares(x[i], y[i]);
}

// A product comes from the row pass, and each column has its own twist. A residue has the twist of column 0: none.
INLINE void inverse_columns(Z* x, local Cell* cells, global Stored* in, global const Root* roots, bool is_product,
                            uint g, uint t) {
  const Transform inverse = {COLUMN_SHAPE, INVERSE, true, roots, is_product && g < COLUMN_PAIRS ? 2 * g : 0,
                             is_product};
  inverse_share(x, 0, cells, in, inverse, g, t);
  inverse_share(x, 1, cells, in, inverse, g, t);
}

INLINE void forward_share(global Stored* out, int share, const Digits* digits, local Cell* cells,
                          global const Root* roots, Words words) {
  if (share >= SHARES) return;
  Z x[POINTS];
  weigh_digits(x, digits, words);
  const Transform forward = {COLUMN_SHAPE, FORWARD, false, roots, 0, 0};
  if (share + 1 < SHARES) synchronize(COLUMN_GROUP);
  transform(x, share, cells, forward, words.t);
  EACH (i, POINTS) store(out, in_column(words.g, words.t, i), x[i], share);
}

// The larger share goes last, when the digits no longer need their registers.
INLINE void forward_columns(global Stored* out, const Digits* digits, local Cell* cells, global const Root* roots,
                            Words words) {
  forward_share(out, 1, digits, cells, roots, words);
  forward_share(out, 0, digits, cells, roots, words);
}
