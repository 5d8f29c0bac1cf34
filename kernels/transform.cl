// A work-group's transform of its two lanes: a shifted DFT for each stage, and an exchange between stages.

INLINE StageEnd begin_step(Z* x, int share, local Cell* cells, Transform f, int step, uint work_item) {
  const StageEnd none = {0};
  if (step >= stages(f.shape)) return none;
  const uint t = afresh(work_item, work_items(f.shape));
  const int s = stage_at(f, step);
  if (step > 0) exchange(x, share, cells, f.shape, stage_at(f, step - 1), s, t);
  if (!holds_points(f.shape, s, t)) return none;
  Shift shifts[POINTS / 2];
  EACH (b, butterflies(f.shape, s)) shifts[b] = shift_of(f, step, butterfly_of(f.shape, s, t, b));
  return begin_stage(x, radix_of(f.shape, s), f.direction, step == 0 && !f.twisted ? 0 : shifts);
}

// Leg 0 is the first transform and leg 1 the second, which has the same shape.
INLINE void transform_leg(Z* x, int share, local Cell* cells, Transform first, Transform second, int leg, uint t) {
  const bool may_be_odd = !is_power_of_two(radix_of(first.shape, 0));
#if LOOPS_OVER_STEPS
#define BEGIN(step) \
  (leg == 0 ? begin_step(x, share, cells, first, step, t) : begin_step(x, share, cells, second, step, t))
  StageEnd end = BEGIN(0);
  ROLLED (step, stages(first.shape)) {
    if (step == 1) {
      end = BEGIN(1);
    } else if (step == 2 && stages(first.shape) > 2) {
      end = BEGIN(2);
    } else if (step == 3 && stages(first.shape) > 3) {
      end = BEGIN(3);
    }
    end_stage(x, may_be_odd, end);
  }
#else
  const Transform f = leg == 0 ? first : second;
#define STEP(step) end_stage(x, may_be_odd, begin_step(x, share, cells, f, step, t))
  STEP(0), STEP(1), STEP(2), STEP(3);
#endif
}

INLINE void transform(Z* x, int share, local Cell* cells, Transform f, uint t) {
  transform_leg(x, share, cells, f, f, 0, t);
}
