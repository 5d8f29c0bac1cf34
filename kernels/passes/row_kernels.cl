// The kernels of the row pass. They all take the same arguments, and each uses those that it needs.
#if ROW_KERNELS

#define ROW_KERNEL(name)                                                                                            \
  kernel GROUP_OF(ROW_ITEMS) void name(const OperandSlots slots, global Stored* out, global Stored* kept,           \
                                       global const Stored* in, global const Stored* other, global const Stored* y, \
                                       global const Stored* minus, global const Twiddle* restrict forward_twiddles, \
                                       global const Twiddle* restrict inverse_twiddles)

INLINE uint groups_per_component(void) { return MANY_LANES ? get_num_groups(0) / COMPONENTS : ROW_TASKS; }
INLINE uint component_of_group(void) { return COMPONENTS > 1 && get_group_id(0) >= groups_per_component(); }
INLINE Place row_place(uint lanes) {
  const uint group = get_group_id(0) - component_of_group() * groups_per_component();
  return place_of(group, ROW_TASKS, ROW_GROUP, ROW_LANES, lanes);
}

// Only a batch has more operands than x and y in x <- x y.
#define ROW_PASS(name, is_square)                                                                        \
  ROW_KERNEL(name) {                                                                                     \
    local Cell cells[ROW_LANES][EXCHANGE_CELLS(WIDTH)];                                                  \
    const Place place = row_place(slots.lanes);                                                          \
    const uint k = place.lane;                                                                           \
    const Operands of_lane = {                                                                           \
        .out = lane_of(out, slots.out, k),                                                               \
        .kept = lane_of(kept, slots.kept, k),                                                            \
        .in = lane_of(in, slots.in, k),                                                                  \
        .other = lane_of(other, slots.other, k),                                                         \
        .multiplicand = {lane_of(y, slots.y, k), is_square ? 0 : lane_of(minus, slots.minus, k)},        \
        .subtracts_other = subtracts_other(slots, k),                                                    \
        .is_idle = place.is_idle};                                                                       \
    stagger(get_group_id(0), ROW_ITEMS);                                                                 \
    row_task(MANY_LANES ? of_lane : in_place(out, y), component_of_group(), is_square, forward_twiddles, \
             inverse_twiddles, cells[place.lane_in_group], place.task, WORK_ITEM(ROW_GROUP));            \
  }
ROW_PASS(rows_square, true)
ROW_PASS(rows_multiply, false)

// Makes a multiplier: the first half of the row pass, with the result stored for later products.
INLINE void prepare_component(Operands operands, int component, global const Twiddle* twiddles, local Cell* cells,
                              uint g, uint t) {
  Z x[ROW_POINTS];
  load_rows(x, component, operands, g, t);
  transform(x, component, cells, row_transform(FORWARD, twiddles, g), t);
  if (t < ROW_HOLDERS && !operands.is_idle) store_multiplier(operands.kept, x, component, in_multiplier(g, t, 0));
}

ROW_KERNEL(rows_prepare) {
  local Cell cells[ROW_LANES][EXCHANGE_CELLS(WIDTH)];
  const Place place = row_place(slots.lanes);
  const Operands operands = {.kept = lane_of(kept, slots.kept, place.lane),
                             .in = lane_of(in, slots.in, place.lane),
                             .other = MANY_LANES ? lane_of(other, slots.other, place.lane) : 0,
                             .subtracts_other = subtracts_other(slots, place.lane),
                             .is_idle = place.is_idle};
  local Cell* own_cells = cells[place.lane_in_group];
  if (COMPONENTS > 1 && component_of_group() == 1)
    return prepare_component(operands, 1, forward_twiddles, own_cells, place.task, WORK_ITEM(ROW_GROUP));
  prepare_component(operands, 0, forward_twiddles, own_cells, place.task, WORK_ITEM(ROW_GROUP));
}

#endif
