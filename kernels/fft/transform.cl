// A whole FFT of a work-group's two lines: the butterflies of each stage, with an exchange between one stage and the
// next.

INLINE Transform transform_of(Shape shape, int direction, bool twisted, global const Twiddle* twiddles, uint line,
                              uint line_step) {
  Transform f = {shape, direction, twisted, twiddles, line, line_step, 0, 0};
  ulong shared = 0, own = 0;
  EACH (step, MOST_STAGES) {
    if (step >= stages(shape)) continue;
    shared += shared_entries(f, step), own += own_entries(f, step);
    f.shared_ends |= shared << 16 * step, f.own_ends |= own << 16 * step;
  }
  return f;
}

INLINE StageEnd begin_step(Z* x, int component, local Cell* cells, Transform f, int step, uint work_item) {
  const StageEnd none = {0};
  if (step >= stages(f.shape)) return none;
  const int s = stage_at(f, step);
  if (!LOOPS_OVER_STEPS) pin_points(x, points_held(f.shape, stage_at(f, step > 0 ? step - 1 : 0)), component);
  const uint t = recomputed(work_item, work_items(f.shape));
  if (step > 0) exchange(x, component, cells, f.shape, stage_at(f, step - 1), s, t);
  if (!holds_points(f.shape, s, t)) return none;
  StageTwiddles twiddles[POINTS / 2];
  EACH (b, butterflies(f.shape, s)) twiddles[b] = twiddles_of(f, step, butterfly_of(f.shape, s, t, b));
  return begin_stage(x, radix_of(f.shape, s), f.direction, step > 0 || f.twisted, twiddles);
}

// Runs the first transform of a pass if nth is 0, and the second if it is 1. The two have the same shape. Taking both
// as arguments lets them share one loop over the steps (see LOOPS_OVER_STEPS).
INLINE void nth_transform(Z* x, int component, local Cell* cells, Transform first, Transform second, int nth, uint t) {
  const bool may_be_odd = !is_power_of_two(radix_of(first.shape, 0));
#if LOOPS_OVER_STEPS
#define BEGIN(step) \
  (nth == 0 ? begin_step(x, component, cells, first, step, t) : begin_step(x, component, cells, second, step, t))
  StageEnd end = BEGIN(0);
  ROLLED (step, stages(first.shape)) {
    if (step == 1) {
      end = BEGIN(1);
    } else if (MOST_STAGES > 2 && step == 2 && stages(first.shape) > 2) {
      end = BEGIN(2);
    } else if (MOST_STAGES > 3 && step == 3 && stages(first.shape) > 3) {
      end = BEGIN(3);
    }
    end_stage(x, may_be_odd, end);
  }
#else
  const Transform f = nth == 0 ? first : second;
#define STEP(step) end_stage(x, may_be_odd, begin_step(x, component, cells, f, step, t))
  STEP(0), STEP(1);
  if (MOST_STAGES > 2) STEP(2);
  if (MOST_STAGES > 3) STEP(3);
#endif
}

INLINE void transform(Z* x, int component, local Cell* cells, Transform f, uint t) {
  nth_transform(x, component, cells, f, f, 0, t);
}
