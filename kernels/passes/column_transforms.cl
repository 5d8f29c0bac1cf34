// The FFTs of a pair of columns: the inverse from memory into a work-group's registers, and the forward one back to
// memory.

// One component of a work-item's points. It is a struct and not a plain array because of a fault in NVIDIA's compiler,
// which common/compiler.cl describes.
typedef struct {
  Z of[POINTS];
} OneComponent;

// The index in memory of x[i], as work-item t of column pair g holds it before the inverse FFT or after the forward
// one.
INLINE size_t in_column(uint g, uint t, int i) {
  const int last = stages(COLUMN_SHAPE) - 1, radix = radix_of(COLUMN_SHAPE, last);
  const Butterfly b = butterfly_of(COLUMN_SHAPE, last, t, i / radix);
  return (size_t)matrix_index(b.high, stored_column(2 * g) + b.side) + matrix_index(i % radix * (HEIGHT / radix), 0);
}

INLINE void prefetch_columns(global const Stored* matrix, int component, uint g, uint t) {
  if (t % 2 != 0) return;
  EACH (i, POINTS) prefetch_point(matrix, in_column(g, t, i), component);
}

INLINE void load_columns(Z* x, int component, global const Stored* in, uint g, uint t) {
  EACH (i, POINTS) x[i] = load(in, in_column(g, t, i), component);
  if (component + 1 < COMPONENTS) prefetch_columns(in, component + 1, g, t);
  if (component > 0) synchronize(COLUMN_GROUP);  // Both components use the same cells.
}

INLINE void store_columns(global Stored* out, const Z* x, int component, uint g, uint t) {
  EACH (i, POINTS) store(out, in_column(g, t, i), x[i], component);
}

// A product has been through the row pass, so its inverse column FFT is twisted by the column's number. A residue at
// rest has not, so it takes the twiddles of column 0, whose twist is 1.
INLINE Transform inverse_column_transform(global const Twiddle* twiddles, bool is_product, uint g) {
  return transform_of(COLUMN_SHAPE, INVERSE, true, twiddles, is_product ? twist_of(2 * g) : 0, is_product);
}
INLINE Transform forward_column_transform(global const Twiddle* twiddles) {
  return transform_of(COLUMN_SHAPE, FORWARD, false, twiddles, 0, 0);
}

INLINE void inverse_component(Z* x, int component, local Cell* cells, global Stored* in, Transform inverse, uint g,
                              uint t) {
  if (component >= COMPONENTS) return;
  OneComponent y;
  load_columns(y.of, component, in, g, t);
  transform(y.of, component, cells, inverse, t);
  EACH (i, POINTS) x[i] = component == 0 ? y.of[i] : join_components(x[i], y.of[i]);
}

INLINE void inverse_columns(Z* x, local Cell* cells, global Stored* in, global const Twiddle* twiddles, bool is_product,
                            uint g, uint t) {
  const Transform inverse = inverse_column_transform(twiddles, is_product, g);
  inverse_component(x, 0, cells, in, inverse, g, t);
  inverse_component(x, 1, cells, in, inverse, g, t);
}

INLINE void forward_component(global Stored* out, const Z* x, int component, local Cell* cells,
                              global const Twiddle* twiddles, uint g, uint t) {
  if (component >= COMPONENTS) return;
  OneComponent y;
  EACH (i, POINTS) y.of[i] = x[i];
  if (component + 1 < COMPONENTS) synchronize(COLUMN_GROUP);
  transform(y.of, component, cells, forward_column_transform(twiddles), t);
  store_columns(out, y.of, component, g, t);
}

// Weights the digits, transforms them and stores them. The larger component goes last, when it has the registers to
// itself.
INLINE void forward_columns(global Stored* out, const Digits* digits, local Cell* cells, global const Twiddle* twiddles,
                            Words words) {
  Z x[POINTS];
  weigh_digits(x, digits, words);
  forward_component(out, x, 1, cells, twiddles, words.g, words.t);
  forward_component(out, x, 0, cells, twiddles, words.g, words.t);
}
