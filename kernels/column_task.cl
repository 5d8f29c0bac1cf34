// What one work-group does in a column pass whose carry is fused with the transforms around it.
#if FUSED_CARRY

// Column pair g needs the carries of pair g - 1, and pair 0 those of the last. So the first task only sends, working
// from the copy of pair 0, and one more at the end does pair 0 itself and only receives. The first runs to the end and
// stores nothing, which is quicker than giving the kernel a way out in the middle.
enum { COLUMN_TASKS = COLUMN_PAIRS + 1 };

typedef struct {
  global Stored* matrix;
  local Cell* cells;
  Transform inverse, forward;
  Affine affine;
  Base base;
  const Places* places;
  global const Weight* weights;
  global int* boxes;
  global Watch* watch;
  uint number, g;
  int careful, has_turns;
} ColumnTask;

INLINE uint pair_to_load(const ColumnTask* task) { return task->number == 0 ? COLUMN_PAIRS : task->g; }

// From a product's points to those of the next factor.
INLINE void carry_points(Z* x, const ColumnTask* task, uint t) {
  const uint g = task->g;
  const bool careful = task->careful, is_short = CARRY_BITS == 32 && (!careful || task->affine.factor == 1);
  const Words words = words_of(task->base, task->places, task->weights, g, t);
  Digits digits;
  long carry[RUNS];
  Findings findings;
  if (careful) {
    findings = carry_carefully(&digits, carry, x, words, task->affine.factor);
    if (is_short && findings.max_carry >= 0x1p31f) findings.max_roundoff = 1;
  } else {
    carry_quickly(&digits, carry, x, words);
  }
  if (!task->has_turns) await_turns(task->boxes, task->number, task->watch);
  if (task->number < COLUMN_PAIRS) send_carries(task->boxes, carry, g, t, is_short);
  if (task->number > 0) {
    if (careful) report(task->watch, findings, words), add_amount(&digits, task->affine, words);
    receive_carries(carry, task->boxes, g, t, is_short, task->watch);
  }
  const uint later = g + RESIDENT(COLUMN_GROUP);
  if (fetches_ahead(COLUMN_GROUP) && later < COLUMN_PAIRS) fetch_columns(task->matrix, 0, later, t);
  absorb_carries(&digits, carry, words, 2);
  weigh_digits(x, &digits, words);
}

INLINE void carry_both_shares(Z* x, Z* second, const ColumnTask* task, uint t) {
  EACH (i, POINTS) x[i] = joined_shares(x[i], second[i]);
  carry_points(x, task, t);
  EACH (i, POINTS) second[i] = x[i];
}

// A second share runs both of its legs between those of the first, so that the first has the registers to itself.
INLINE void between_column_legs(Z* x, const ColumnTask* task, uint t) {
  if (SHARES == 1) return carry_points(x, task, t);
  OneShare y;
  load_columns(y.of, 1, task->matrix, pair_to_load(task), t);
  BOTH_LEGS(leg, {
    transform_leg(y.of, 1, task->cells, task->inverse, task->forward, leg, t);
    if (leg == 0) carry_both_shares(x, y.of, task, afresh(t, COLUMN_GROUP));
  })
  if (task->number > 0) store_columns(task->matrix, y.of, 1, task->g, afresh(t, COLUMN_GROUP));
  synchronize(COLUMN_GROUP);
}

INLINE void column_task(global Stored* matrix, bool careful, Affine affine, Base base, const Places* places,
                        global const Weight* weights, global const Root* forward_roots,
                        global const Root* inverse_roots, global int* boxes, global Watch* watch, local Cell* cells,
                        uint number, uint t) {
  const uint g = number < COLUMN_PAIRS ? number : 0;
  stagger(number, COLUMN_GROUP);
  const bool has_turns = has_both_turns(boxes, number);  // Nearly always so, and asked early to hide the wait.
  const Transform inverse = inverse_column_transform(inverse_roots, true, g);
  const Transform forward = forward_column_transform(forward_roots);
  const ColumnTask task = {matrix,  cells, inverse, forward, affine, base,    places,
                           weights, boxes, watch,   number,  g,      careful, has_turns};
  Z x[POINTS];
  fetch_roots(inverse, t);
  load_columns(x, 0, matrix, pair_to_load(&task), t);
  BOTH_LEGS(leg, {
    transform_leg(x, 0, cells, inverse, forward, leg, t);
    if (leg == 0) between_column_legs(x, &task, afresh(t, COLUMN_GROUP));
  })
  if (number == 0) return;
  store_columns(matrix, x, 0, g, afresh(t, COLUMN_GROUP));
  if (t == 0) pass_turn_on(boxes, number - 1);  // The forward transform had a barrier.
}

#endif
