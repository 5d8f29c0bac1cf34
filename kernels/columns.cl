// The column pass: finishes the inverse transform, carries, and begins the next forward transform.
// A work-group takes two neighbouring columns as its lanes. A residue rests in memory as this pass leaves it.

// Where work-item t of column pair g has x[i] on the frequency side of the transform.
INLINE global Z* in_column(global Z* matrix, Tile tile, uint g, uint t, int i) {
  const int last = stages(COLUMN_SHAPE) - 1, radix = radix_of(COLUMN_SHAPE, last);
  const Butterfly b = butterfly_of(COLUMN_SHAPE, last, t, i / radix);
  return matrix + place(tile, b.high, 2 * g + b.lane) + place(tile, i % radix * (HEIGHT / radix), 0);
}

// A product comes from the row pass, and each column has its own twist. A residue has the twist of column 0: none.
INLINE void inverse_columns(Z* x, local Cell* cells, global Z* in, global const Z* roots, bool is_product, uint g,
                            uint t) {
  EACH (i, POINTS) x[i] = *in_column(in, is_product ? FOR_COLUMNS : FOR_ROWS, g, t, i);
  const Transform inverse = {COLUMN_SHAPE, INVERSE, true, roots, is_product ? 2 * g : 0, is_product};
  transform(x, cells, inverse, t);
}

INLINE void forward_columns(global Z* out, const int* digit, local Cell* cells, global const Z* roots, Words words) {
  Z x[POINTS];
  weigh_digits(x, digit, words);
  const Transform forward = {COLUMN_SHAPE, FORWARD, false, roots, 0, 0};
  transform(x, cells, forward, words.t);
  EACH (i, POINTS) *in_column(out, FOR_ROWS, words.g, words.t, i) = x[i];
}

// The head of every column kernel: the arguments that never change come first.
#define COLUMN_PASS(name, ...)                                                         \
  kernel GROUP_OF(COLUMN_GROUP) void name(                                             \
      const Base base, const SlotWeights slots, global const Weight* restrict weights, \
      global const Z* restrict forward_roots, global const Z* restrict inverse_roots, __VA_ARGS__)

// Digits in their natural order become a residue, and the reverse.
COLUMN_PASS(columns_import, global Z* out, global const int* digits) {
  local Cell cells[EXCHANGE_CELLS(HEIGHT)];
  const Words words = words_of(&base, &slots, weights, get_group_id(0), get_local_id(0) % COLUMN_GROUP);
  int digit[SLOTS];
  EACH (slot, SLOTS) digit[slot] = digits[word_number(words, slot)];
  forward_columns(out, digit, cells, forward_roots, words);
}

COLUMN_PASS(columns_export, global int* digits, uint first_digit, global Z* in) {
  local Cell cells[EXCHANGE_CELLS(HEIGHT)];
  const uint g = get_group_id(0), t = get_local_id(0) % COLUMN_GROUP;
  Z x[POINTS];
  inverse_columns(x, cells, in, inverse_roots, false, g, t);
  Words words = words_of(&base, &slots, weights, g, t);
  words.weight = without_row_growth(words.weight);
  EACH (slot, SLOTS) {
    float error;
    digits[first_digit + word_number(words, slot)] = (int)unweigh(slot_part(x, slot), slot_weight(words, slot), &error);
  }
}

#if FUSED_CARRY

// Column pair g needs the carries of pair g - 1, and pair 0 those of the last. So the first work-group only sends,
// and one more at the end repeats pair 0 and only receives.
INLINE void fused_carry(global Z* out, global Z* in, local Cell* cells, const Base* base, const SlotWeights* slots,
                        global const Weight* weights, global const Z* forward_roots, global const Z* inverse_roots,
                        global int* boxes, global Watch* watch, bool careful, Affine affine) {
  const uint t = get_local_id(0) % COLUMN_GROUP;
  const uint ticket = take_ticket(watch, (local uint*)cells, COLUMN_PAIRS + 1, t);
  const uint g = ticket < COLUMN_PAIRS ? ticket : 0;
  const bool is_short = CARRY_BITS == 32 && !careful;
  Z x[POINTS];
  inverse_columns(x, cells, in, inverse_roots, true, g, t);
  const Words words = words_of(base, slots, weights, g, t);
  int digit[SLOTS];
  long carry[RUNS];
  carry_runs(digit, carry, x, words, careful, affine, ticket > 0 ? watch : 0);
  if (ticket < COLUMN_PAIRS) send_carries(boxes, carry, g, t, is_short);
  if (ticket == 0) return;
  receive_carries(carry, boxes, g, t, is_short, watch);
  absorb_carries(digit, carry, words, 2, is_short);
  forward_columns(out, digit, cells, forward_roots, words);
}

#define FUSED_PASS(name, careful)                                                                                     \
  COLUMN_PASS(name, global Z* out, global Z* in, const Affine affine, global int* boxes, global Watch* watch) {       \
    local Cell cells[EXCHANGE_CELLS(HEIGHT)];                                                                         \
    fused_carry(out, in, cells, &base, &slots, weights, forward_roots, inverse_roots, boxes, watch, careful, affine); \
  }
FUSED_PASS(columns_quick, false)
FUSED_PASS(columns_careful, true)

#else

// The long carry takes two kernels, with the digits and carries in memory between them. No work-group waits for
// another, and a carry spreads over a whole run.
COLUMN_PASS(columns_carry_out, global Z* in, const Affine affine, global int4* runs, global long* carries,
            global Watch* watch) {
  local Cell cells[EXCHANGE_CELLS(HEIGHT)];
  const uint g = get_group_id(0), t = get_local_id(0) % COLUMN_GROUP;
  Z x[POINTS];
  inverse_columns(x, cells, in, inverse_roots, true, g, t);
  int digit[SLOTS];
  long carry[RUNS];
  carry_runs(digit, carry, x, words_of(&base, &slots, weights, g, t), true, affine, watch);
  EACH (i, RUNS) runs[carry_source(g, t, i)] = vload4(i, digit), carries[carry_target(g, t, i)] = carry[i];
}

COLUMN_PASS(columns_carry_in, global Z* out, global const int4* runs, global const long* carries) {
  local Cell cells[EXCHANGE_CELLS(HEIGHT)];
  const uint g = get_group_id(0), t = get_local_id(0) % COLUMN_GROUP;
  const Words words = words_of(&base, &slots, weights, g, t);
  int digit[SLOTS];
  long carry[RUNS];
  EACH (i, RUNS) vstore4(runs[carry_source(g, t, i)], i, digit), carry[i] = carries[carry_source(g, t, i)];
  absorb_carries(digit, carry, words, RUN, false);
  forward_columns(out, digit, cells, forward_roots, words);
}

#endif
