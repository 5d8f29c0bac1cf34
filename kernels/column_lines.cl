// The transforms of a pair of columns, from memory to a work-group's points and from its digits back to memory.

// One share of a work-item's points. It is no plain array, for the reason that vendor.cl gives.
typedef struct {
  Z of[POINTS];
} OneShare;

// Where work-item t of column pair g has x[i] on the frequency side of the transform.
INLINE size_t in_column(uint g, uint t, int i) {
  const int last = stages(COLUMN_SHAPE) - 1, radix = radix_of(COLUMN_SHAPE, last);
  const Butterfly b = butterfly_of(COLUMN_SHAPE, last, t, i / radix);
  return (size_t)place(b.high, stored_column(2 * g) + b.lane) + place(i % radix * (HEIGHT / radix), 0);
}

INLINE void fetch_columns(global const Stored* matrix, int share, uint g, uint t) {
  if (t % 2 != 0) return;
  EACH (i, POINTS) fetch(matrix, in_column(g, t, i), share);
}

INLINE void load_columns(Z* x, int share, global const Stored* in, uint g, uint t) {
  EACH (i, POINTS) x[i] = load(in, in_column(g, t, i), share);
  if (share + 1 < SHARES) fetch_columns(in, share + 1, g, t);
  if (share > 0) synchronize(COLUMN_GROUP);  // The cells pass from one share to the other.
}

INLINE void store_columns(global Stored* out, const Z* x, int share, uint g, uint t) {
  EACH (i, POINTS) store(out, in_column(g, t, i), x[i], share);
}

// A product comes from the row pass, and each column has its own twist. A residue has the twist of column 0: none.
INLINE Transform inverse_column_transform(global const Root* roots, bool is_product, uint g) {
  const Transform f = {COLUMN_SHAPE, INVERSE, true, roots, is_product ? twist_of(2 * g) : 0, is_product};
  return f;
}
INLINE Transform forward_column_transform(global const Root* roots) {
  const Transform f = {COLUMN_SHAPE, FORWARD, false, roots, 0, 0};
  return f;
}

INLINE void inverse_share(Z* x, int share, local Cell* cells, global Stored* in, Transform inverse, uint g, uint t) {
  if (share >= SHARES) return;
  OneShare y;
  load_columns(y.of, share, in, g, t);
  transform(y.of, share, cells, inverse, t);
  EACH (i, POINTS) x[i] = share == 0 ? y.of[i] : joined_shares(x[i], y.of[i]);
}

INLINE void inverse_columns(Z* x, local Cell* cells, global Stored* in, global const Root* roots, bool is_product,
                            uint g, uint t) {
  const Transform inverse = inverse_column_transform(roots, is_product, g);
  inverse_share(x, 0, cells, in, inverse, g, t);
  inverse_share(x, 1, cells, in, inverse, g, t);
}

INLINE void forward_share(global Stored* out, const Z* x, int share, local Cell* cells, global const Root* roots,
                          uint g, uint t) {
  if (share >= SHARES) return;
  OneShare y;
  EACH (i, POINTS) y.of[i] = x[i];
  if (share + 1 < SHARES) synchronize(COLUMN_GROUP);
  transform(y.of, share, cells, forward_column_transform(roots), t);
  store_columns(out, y.of, share, g, t);
}

// The larger share goes last, when it has the registers to itself.
INLINE void forward_columns(global Stored* out, const Digits* digits, local Cell* cells, global const Root* roots,
                            Words words) {
  Z x[POINTS];
  weigh_digits(x, digits, words);
  forward_share(out, x, 1, cells, roots, words.g, words.t);
  forward_share(out, x, 0, cells, roots, words.g, words.t);
}
