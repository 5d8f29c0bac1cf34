// Many squarings in one launch, because two launches a squaring cost the host a tenth of a core.
//
// The launch has a work-group for each task of each pass, in order. A task waits until the pass before its own has
// finished, and all of that pass's work-groups have started by then.
#if CHAIN

enum { TASKS = ROW_TASKS + COLUMN_TASKS };  // of one squaring

// An acquiring fence would throw the roots out of the first-level cache. None is needed: the points do not stay in it.
INLINE void await_tasks(global int* finished, int count, global Watch* watch) {
  for (int looks = 1; peek(finished) < count && keep_waiting(looks, watch); ++looks) continue;
}

// *finished counts tasks, from 0. A careful chain has an Affine for each squaring.
INLINE void chain_task(global Stored* matrix, bool careful, global const Affine* steps, Base base, const Places* places,
                       global const Weight* weights, global const Root* forward_roots, global const Root* inverse_roots,
                       global const Root* forward_row_roots, global const Root* inverse_row_roots, global int* boxes,
                       global Watch* watch, global int* finished, local Cell* cells) {
  const uint t = WORK_ITEM(COLUMN_GROUP), order = starting_order(watch, (local uint*)cells, t);
  const bool is_row = order % TASKS < ROW_TASKS;
  const uint task = order % TASKS - (is_row ? 0 : ROW_TASKS);
  if (t == 0) await_tasks(finished, order - task, watch);
  barrier(CLK_GLOBAL_MEM_FENCE);

  if (is_row) {
    const Factor none = {0, 0};
    row_task(matrix, true, none, forward_row_roots, inverse_row_roots, cells, task, t);
  } else {
    const Affine none = {1, 0, 0};
    column_task(matrix, careful, careful ? steps[order / TASKS] : none, base, places, weights, forward_roots,
                inverse_roots, boxes, watch, cells, task, t);
  }

  barrier(CLK_GLOBAL_MEM_FENCE);
  if (t == 0) count_as_finished(finished);
}

#define CHAIN_OF_SQUARINGS(name, careful)                                                                          \
  COLUMN_KERNEL name(TABLES, global Stored* matrix, uint first_step, global const Affine* restrict steps,          \
                     global const Root* restrict forward_row_roots, global const Root* restrict inverse_row_roots, \
                     global int* boxes, global Watch* watch, global int* finished) {                               \
    local Cell cells[EXCHANGE_CELLS(HEIGHT)];                                                                      \
    chain_task(matrix, careful, steps + first_step, base, &places, weights, forward_roots, inverse_roots,          \
               forward_row_roots, inverse_row_roots, boxes, watch, finished, cells);                               \
  }
CHAIN_OF_SQUARINGS(chain_quick, false)
CHAIN_OF_SQUARINGS(chain_careful, true)

#endif
