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

// *finished counts tasks, from 0.
COLUMN_KERNEL square_chain(TABLES, global Z* matrix, global const Z* restrict forward_row_roots,
                           global const Z* restrict inverse_row_roots, global int* boxes, global Watch* watch,
                           global int* finished) {
  local Cell cells[EXCHANGE_CELLS(HEIGHT)];
  const uint t = WORK_ITEM(COLUMN_GROUP), order = starting_order(watch, (local uint*)cells, t);
  const bool is_row = order % TASKS < ROW_TASKS;
  const uint task = order % TASKS - (is_row ? 0 : ROW_TASKS);
  if (t == 0) await_tasks(finished, order - task, watch);
  barrier(CLK_GLOBAL_MEM_FENCE);

  if (is_row) {
    row_task(matrix, SQUARE, 0, 0, forward_row_roots, inverse_row_roots, cells, task, t);
  } else {
    const Affine none = {1, 0, 0};
    column_task(matrix, false, none, base, &places, weights, forward_roots, inverse_roots, boxes, watch, cells, task,
                t);
  }

  barrier(CLK_GLOBAL_MEM_FENCE);
  if (t == 0) count_as_finished(finished);
}

#endif
