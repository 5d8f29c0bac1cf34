// Hands carries from one work-group to the next while both run.
//
// Each 32-bit box holds EMPTY or part of a carry, so a box vouches for itself and no fence is needed. The receiver
// empties it again. A long carry takes a second box for its high part.

#define EMPTY INT_MIN
enum { BOXES = HEIGHT * COLUMN_PAIRS };

// Work-groups may start in any order. Numbering them as they start means that each waits only for a running one.
INLINE uint take_ticket(global Watch* watch, local uint* shared, uint tickets, uint t) {
  if (t == 0) {
    *shared = atomic_inc(&watch->next_ticket);
    if (*shared == tickets - 1) atomic_xchg(&watch->next_ticket, 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint ticket = *shared;
  barrier(CLK_LOCAL_MEM_FENCE);
  return ticket;
}

INLINE void send_carries(global int* boxes, const long* carry, uint g, uint t, bool is_short) {
  EACH (i, RUNS) {
    global int* box = boxes + carry_target(g, t, i);
    post(box, is_short ? max((int)carry[i], EMPTY + 1) : (int)carry[i] & INT_MAX);
    if (!is_short) post(box + BOXES, max((int)(carry[i] >> 31), EMPTY + 1));
  }
}

INLINE void receive_boxes(int* content, global int* boxes, global Watch* watch) {
  int least, polls = 0;
  do {
    least = 0;
    EACH (i, RUNS) content[i] = peek(boxes + COLUMN_GROUP * i), least = min(least, content[i]);
  } while (least == EMPTY && ++polls < PATIENCE);
  if (least == EMPTY) atomic_or(&watch->lost_carries, 1);
  EACH (i, RUNS) post(boxes + COLUMN_GROUP * i, EMPTY);
}

INLINE void receive_carries(long* carry, global int* boxes, uint g, uint t, bool is_short, global Watch* watch) {
  int low[RUNS], high[RUNS];
  receive_boxes(low, boxes + carry_source(g, t, 0), watch);
  if (!is_short) receive_boxes(high, boxes + carry_source(g, t, 0) + BOXES, watch);
  EACH (i, RUNS) carry[i] = is_short ? low[i] : high[i] * (1L << 31) + low[i];
}
