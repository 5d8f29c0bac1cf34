// `launch=chain`: many squarings in one launch, since two launches for each squaring cost the host a tenth of a core.
//
// The launch has a work-group for each task of each pass, in order. A task waits until every task of the pass before
// its own has finished. That cannot deadlock, because those work-groups have all started by then.
#if CHAIN && COLUMN_KERNELS

enum { ALL_ROW_TASKS = COMPONENTS * ROW_TASKS, TASKS = ALL_ROW_TASKS + COLUMN_TASKS };  // of one squaring

// Waits until so many tasks have finished. An acquire fence would flush the twiddles from the L1 cache, and none is
// needed, because the points bypass that cache.
INLINE void await_tasks(global int* finished, int count, global ErrorRecord* errors) {
  for (int polls = 1; read_slot(finished) < count && may_poll_again(polls, errors); ++polls) continue;
}

// *finished counts the tasks that are done, from 0. With round-off checks there is an Affine for each squaring in
// `affines`.
INLINE void chain_task(global Stored* matrix, bool checked, global const Affine* affines, Base base,
                       TABLE_SPACE const RunTable* run_table, global const Weight* weights,
                       global const Twiddle* forward_twiddles, global const Twiddle* inverse_twiddles,
                       global const Twiddle* forward_row_twiddles, global const Twiddle* inverse_row_twiddles,
                       global int* slots, global ErrorRecord* errors, global int* finished, local Cell* cells) {
  const uint t = WORK_ITEM(COLUMN_GROUP), order = starting_order(errors, (local uint*)cells);
  const bool is_row = order % TASKS < ALL_ROW_TASKS;
  const uint task = order % TASKS - (is_row ? 0 : ALL_ROW_TASKS);
  if (t == 0) await_tasks(finished, order - task, errors);
  barrier(CLK_GLOBAL_MEM_FENCE);

  if (is_row) {
    stagger(task, ROW_GROUP);
    const uint component = COMPONENTS > 1 && task >= ROW_TASKS;
    row_task(in_place(matrix, 0), component, true, forward_row_twiddles, inverse_row_twiddles, cells,
             task - component * ROW_TASKS, t);
  } else {
    const Affine none = {1, 0, 0};
    stagger(task, COLUMN_GROUP);
    column_task(matrix, checked, checked ? affines[order / TASKS] : none, base, run_table, weights, forward_twiddles,
                inverse_twiddles, slots, errors, cells, task, false, t);
  }

  barrier(CLK_GLOBAL_MEM_FENCE);
  if (t == 0) count_as_finished(finished);
}

#define CHAIN_OF_SQUARINGS(name, checked)                                                                             \
  COLUMN_KERNEL name(TABLES, global Stored* matrix, uint first_affine, global const Affine* restrict affines,         \
                     global const Twiddle* restrict forward_row_twiddles,                                             \
                     global const Twiddle* restrict inverse_row_twiddles, global int* slots,                          \
                     global ErrorRecord* errors, global int* finished) {                                              \
    local Cell cells[EXCHANGE_CELLS(HEIGHT)];                                                                         \
    chain_task(matrix, checked, affines + first_affine, base, RUN_TABLE, weights, forward_twiddles, inverse_twiddles, \
               forward_row_twiddles, inverse_row_twiddles, slots, errors, finished, cells);                           \
  }
CHAIN_OF_SQUARINGS(chain_unchecked, false)
CHAIN_OF_SQUARINGS(chain_checked, true)

#endif
