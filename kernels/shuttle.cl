// Hands carries from one work-group to the next while both run.
//
// Each 32-bit box holds EMPTY or part of a carry, so a box vouches for itself and no fence is needed. The receiver
// empties it again. A long carry takes a second box for its high part.

#define EMPTY INT_MIN
enum { BOXES = HEIGHT * COLUMN_PAIRS };

// Work-groups may start in any order. Numbering them as they start means that each waits only for a running one.
INLINE uint starting_order(global Watch* watch, local uint* shared, uint t) {
  if (GROUPS_START_IN_ORDER) return get_group_id(0);
  if (t == 0) {
    *shared = atomic_inc(&watch->next_ticket);
    if (*shared == get_num_groups(0) - 1) atomic_xchg(&watch->next_ticket, 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint ticket = *shared;
  barrier(CLK_LOCAL_MEM_FENCE);
  return ticket;
}

// Whether to look again after so many looks in vain. Once one work-group has given up, the others soon do.
INLINE bool keep_waiting(int looks, global Watch* watch) {
  if (looks % 1024 != 0) return true;
  if (looks >= MOST_LOOKS) atomic_or(&watch->gave_up, 1);
  return peek((global int*)&watch->gave_up) == 0;
}

// After the boxes, each slot of a ring has one more that says whose turn it is: EMPTY plus the lap. A task must wait
// for its turn at the slot that it fills and at the one that it empties.
INLINE bool has_turn(global int* boxes, uint g) {
  return SLOTS == COLUMN_PAIRS || peek(boxes + 2 * BOXES + g % SLOTS) == EMPTY + (int)(g / SLOTS);
}
INLINE bool has_both_turns(global int* boxes, uint task) {
  return has_turn(boxes, min(task, COLUMN_PAIRS - 1U)) & has_turn(boxes, max(task, 1U) - 1);
}
INLINE void await_turns(global int* boxes, uint task, global Watch* watch) {
  for (int looks = 1; !has_both_turns(boxes, task) && keep_waiting(looks, watch); ++looks) continue;
}

// For one work-item, once all of its group have received the carries of pair g.
INLINE void pass_turn_on(global int* boxes, uint g) {
  const int next_lap = g + SLOTS < COLUMN_PAIRS ? g / SLOTS + 1 : 0;
  if (SLOTS < COLUMN_PAIRS) post(boxes + 2 * BOXES + g % SLOTS, EMPTY + next_lap);
}

INLINE void send_carries(global int* boxes, const long* carry, uint g, uint t, bool is_short) {
  EACH (i, RUNS) {
    global int* box = boxes + carry_target(g, t, i);
    post(box, is_short ? max((int)carry[i], EMPTY + 1) : (int)carry[i] & INT_MAX);
    if (!is_short) post(box + BOXES, max((int)(carry[i] >> 31), EMPTY + 1));
  }
}

// An exchange has emptied the box by the time that it answers.
INLINE int collect(global int* box, int so_far) { return so_far == EMPTY ? atomic_xchg(box, EMPTY) : so_far; }

INLINE void receive_carries(long* carry, global int* boxes, uint g, uint t, bool is_short, global Watch* watch) {
  boxes += carry_source(g, t, 0);
  int low[RUNS], high[RUNS], least, looks = 0;
  EACH (i, RUNS) low[i] = EMPTY, high[i] = is_short ? 0 : EMPTY;
  do {
    least = 0;
    EACH (i, RUNS) {
      low[i] = collect(boxes + i * COLUMN_GROUP, low[i]);
      if (!is_short) high[i] = collect(boxes + BOXES + i * COLUMN_GROUP, high[i]);
      least = min(least, min(low[i], high[i]));
    }
  } while (least == EMPTY && keep_waiting(++looks, watch));
  EACH (i, RUNS) carry[i] = high[i] * (1L << 31) + low[i];
}
