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

INLINE void send_carries(global int* boxes, const long* carry, uint g, uint t, bool is_short) {
  EACH (i, RUNS) {
    global int* box = boxes + carry_target(g, t, i);
    post(box, is_short ? max((int)carry[i], EMPTY + 1) : (int)carry[i] & INT_MAX);
    if (!is_short) post(box + BOXES, max((int)(carry[i] >> 31), EMPTY + 1));
  }
}

INLINE void receive_carries(long* carry, global int* boxes, uint g, uint t, bool is_short, global Watch* watch) {
  boxes += carry_source(g, t, 0);
  int low[RUNS], high[RUNS], least, looks = 0;
  do {
    least = 0;
    EACH (i, RUNS) {
      low[i] = peek(boxes + i * COLUMN_GROUP), high[i] = is_short ? 0 : peek(boxes + BOXES + i * COLUMN_GROUP);
      least = min(least, min(low[i], high[i]));
    }
  } while (least == EMPTY && keep_waiting(++looks, watch));
  EACH (i, RUNS) {
    post(boxes + i * COLUMN_GROUP, EMPTY);
    if (!is_short) post(boxes + BOXES + i * COLUMN_GROUP, EMPTY);
    carry[i] = high[i] * (1L << 31) + low[i];
  }
}
