// A third pass, for lengths whose rows would be too long for one work-group. It is one stage of radix DEPTH across the
// parts of each row, and runs before the row pass and again, inverted, after it.
#if DEPTH > 1

// A work-group takes 8 rows of 8 columns.
INLINE void middle_pass(global Stored* out, global const Stored* in, global const Twiddle* twiddles, int direction,
                        int component) {
  const uint g = get_group_id(0), t = get_local_id(0);
  const uint row = g / (WIDTH / 8) * 8 + t / 8, column = g % (WIDTH / 8) * 8 + t % 8;
  const uint line = direction == FORWARD ? row : column % ROW_TWISTS;
  const Transform f = transform_of(ONE_STAGE(DEPTH), direction, true, twiddles, line, 0);
  const Butterfly only = {0, 0, 0};
  Z x[DEPTH];
  EACH (d, DEPTH) x[d] = load(in, matrix_index(row, d * WIDTH + column), component);
  twiddled_dft(x, DEPTH, direction, twiddles_of(f, 0, only));
  EACH (d, DEPTH) {
    store_for_carry(out, matrix_index(row, d * WIDTH + column), direction == INVERSE && d == 0 && column < 2, x[d],
                    component);
  }
}

kernel GROUP_OF(64) void middle_forward(global Stored* out, global const Stored* in,
                                        global const Twiddle* restrict twiddles) {
  EACH (component, COMPONENTS) middle_pass(out, in, twiddles, FORWARD, component);
}

kernel GROUP_OF(64) void middle_inverse(global Stored* out, global const Stored* in,
                                        global const Twiddle* restrict twiddles) {
  EACH (component, COMPONENTS) middle_pass(out, in, twiddles, INVERSE, component);
}

#endif
