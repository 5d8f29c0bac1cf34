// The third pass of the longest transforms: one stage of radix DEPTH across the parts of each row.
#if DEPTH > 1

// A work-group takes 8 rows of 8 columns.
INLINE void middle_pass(global Stored* out, global const Stored* in, global const Root* roots, int direction,
                        int share) {
  const uint g = get_group_id(0), t = get_local_id(0);
  const uint row = g / (WIDTH / 8) * 8 + t / 8, column = g % (WIDTH / 8) * 8 + t % 8;
  const uint line = direction == FORWARD ? row : column % ROW_TWISTS;
  const Transform f = {DEPTH, direction, true, roots, line, 0};
  const Butterfly only = {0, 0, 0};
  Z x[DEPTH];
  EACH (d, DEPTH) x[d] = load(in, place(row, d * WIDTH + column), share);
  shifted_dft(x, DEPTH, direction, shift_of(f, 0, only));
  EACH (d, DEPTH) {
    store_for_carry(out, place(row, d * WIDTH + column), direction == INVERSE && d == 0 && column < 2, x[d], share);
  }
}

kernel GROUP_OF(64) void middle_forward(global Stored* out, global const Stored* in,
                                        global const Root* restrict roots) {
  EACH (share, SHARES) middle_pass(out, in, roots, FORWARD, share);
}

kernel GROUP_OF(64) void middle_inverse(global Stored* out, global const Stored* in,
                                        global const Root* restrict roots) {
  EACH (share, SHARES) middle_pass(out, in, roots, INVERSE, share);
}

#endif
