// The column pass: finishes the inverse transform, carries, and begins the next forward transform.
// A work-group takes two neighbouring columns as its lanes. A residue rests in memory as this pass leaves it.
#if COLUMN_KERNELS

// Every column kernel begins with the arguments that never change.
#define COLUMN_KERNEL kernel GROUP_OF(COLUMN_GROUP) void
#define TABLES                                                                 \
  const Base base, const Places places, global const Weight *restrict weights, \
      global const Root *restrict forward_roots, global const Root *restrict inverse_roots

// Digits in their natural order become a residue, and the reverse.
COLUMN_KERNEL columns_import(TABLES, global Stored* out, global const PlainDigit* in) {
  local Cell cells[EXCHANGE_CELLS(HEIGHT)];
  const Words words = words_of(base, &places, weights, get_group_id(0), WORK_ITEM(COLUMN_GROUP));
  Digits digits;
  EACH (i, RUNS) {
    EACH (j, RUN) digits.of[i][j] = to_digit(in[word_number(words.g, words.t, i, j)], words, i, j);
  }
  forward_columns(out, &digits, cells, forward_roots, words);
}

COLUMN_KERNEL columns_export(TABLES, global PlainDigit* out, uint first_digit, global Stored* in) {
  local Cell cells[EXCHANGE_CELLS(HEIGHT)];
  const uint g = get_group_id(0), t = WORK_ITEM(COLUMN_GROUP);
  Z x[POINTS];
  inverse_columns(x, cells, in, inverse_roots, false, g, t);
  const Words words = without_row_growth(words_of(base, &places, weights, g, t));
  EACH (i, RUNS) {
    EACH (j, RUN) {
      const Digit digit = unweigh(part_of(x, i, j), words, i, j);
      out[first_digit + word_number(g, t, i, j)] = from_digit(digit, words, i, j);
    }
  }
}

#if FUSED_CARRY

#define FUSED_PASS(name, careful)                                                                                   \
  COLUMN_KERNEL name(TABLES, global Stored* matrix, const Affine affine, global int* boxes, global Watch* watch) {  \
    local Cell cells[EXCHANGE_CELLS(HEIGHT)];                                                                       \
    const uint t = WORK_ITEM(COLUMN_GROUP), task = starting_order(watch, (local uint*)cells, t);                    \
    column_task(matrix, careful, affine, base, &places, weights, forward_roots, inverse_roots, boxes, watch, cells, \
                task, t);                                                                                           \
  }
FUSED_PASS(columns_quick, false)
FUSED_PASS(columns_careful, true)

#else

// The long carry takes two kernels, with the digits and carries in memory between them. No work-group waits for
// another, and a carry spreads over a whole run.
COLUMN_KERNEL columns_carry_out(TABLES, global Stored* in, const Affine affine, global PlainDigit* runs,
                                global long* carries, global Watch* watch) {
  local Cell cells[EXCHANGE_CELLS(HEIGHT)];
  const uint g = get_group_id(0), t = WORK_ITEM(COLUMN_GROUP);
  Z x[POINTS];
  inverse_columns(x, cells, in, inverse_roots, true, g, t);
  Digits digits;
  long carry[RUNS];
  const Words words = words_of(base, &places, weights, g, t);
  report(watch, carry_carefully(&digits, carry, x, words, affine.factor), words);
  add_amount(&digits, affine, words);
  EACH (i, RUNS) {
    EACH (j, RUN) runs[j * BOXES + carry_source(g, t, i)] = from_digit(digits.of[i][j], words, i, j);
    carries[carry_target(g, t, i)] = carry[i];
  }
}

COLUMN_KERNEL columns_carry_in(TABLES, global Stored* out, global const PlainDigit* runs, global const long* carries) {
  local Cell cells[EXCHANGE_CELLS(HEIGHT)];
  const uint g = get_group_id(0), t = WORK_ITEM(COLUMN_GROUP);
  const Words words = words_of(base, &places, weights, g, t);
  Digits digits;
  long carry[RUNS];
  EACH (i, RUNS) {
    EACH (j, RUN) digits.of[i][j] = to_digit(runs[j * BOXES + carry_source(g, t, i)], words, i, j);
    carry[i] = carries[carry_source(g, t, i)];
  }
  absorb_carries(&digits, carry, words, RUN);
  forward_columns(out, &digits, cells, forward_roots, words);
}

#endif
#endif
