// Tests whether a candidate f divides 2^p - 1 by computing 2^p mod f in pairs of doubles, for devices with fast FP64.
// Products are exact, because a second fused multiply-add recovers the rounding error of the first. They are reduced by
// a long division with two quotient digits. A squaring takes 27 operations, whatever the size of f.
//
// Layout: a number is high + low, where high is a multiple of a power of two B, and |low| <= B.
// Bounds: 32 B^2 <= f < 2^49 B, which allows f up to 2^92; and |x| < 0.63 f.
#if PAIRS
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef VECTOR(double) Real;

typedef struct {
  Real high, low;
} Pair;

// Near ROUNDER = 1.5 * 2^52, consecutive doubles are 1 apart. So adding ROUNDER and subtracting it again rounds a
// number to an integer, and doing the same with ROUNDER B rounds it to a multiple of B.
#define ROUNDER 0x1.8p52

// Adds a b to the sum, and returns the rounding error of that addition. The result is exact if the sum changes by less
// than a factor of 2.
INLINE Real add_rounded(Real* sum, Real a, Real b) {
  const Real before = *sum;
  *sum = fma(a, b, before);
  return fma(a, b, before - *sum);
}

// The input of one launch, from the host's pair_task().
typedef struct {
  double grid;                   // ROUNDER B
  double biased_grid;            // (ROUNDER + 8) B
  double first_high, first_low;  // candidate i is first + i step; |first_low| <= B / 2
  double step;
  double start;  // 2 to the power of p's leading bits: a multiple of B, below f / 2
  uint squarings;
  uint doublings;  // p, whose low `squarings` bits say when to double
} Task;

// x y mod f, where y is x or 2 x. It is computed as x y - (q1 + q0) f, with the quotient digits q1 (a multiple of B)
// and q0. `reciprocal` is 1 / f.
INLINE Pair square(const Task* task, Pair x, Pair y, Pair f, Real reciprocal) {
  const Real grid = task->grid;

  // q1 is deliberately 8 B too small. That keeps `upper` between 3 B f and 13 B f, as add_rounded() needs.
  const Real top = x.high * y.high;
  const Real q1 = fma(top, reciprocal, grid) - task->biased_grid;
  Real upper = fma(-q1, f.high, top) + fma(x.high, y.high, -top);
  Real middle = grid + add_rounded(&upper, x.high + x.high, y.low);
  middle += add_rounded(&upper, -q1, f.low);

  const Real q0 = fma(upper, reciprocal, (Real)ROUNDER) - ROUNDER;
  middle += fma(-q0, f.high, upper);
  Real low = add_rounded(&middle, x.low, y.low);
  low += add_rounded(&middle, -q0, f.low);
  return (Pair){middle - grid, low};
}

INLINE Pair candidate(const Task* task, Word index) {
  Real high = task->grid + task->first_high;
  const Real low = task->first_low + add_rounded(&high, CONVERT(double, index), (Real)task->step);
  return (Pair){high - task->grid, low};
}

// 2^p mod f.
INLINE Pair power(const Task* task, Pair f) {
  const Real reciprocal = 1 / (f.high + f.low);
  Pair x = {(Real)task->start, (Real)0};
  for (uint bit = 1U << task->squarings >> 1; bit != 0; bit >>= 1) {
    if (task->doublings & bit) {
      x = square(task, x, (Pair){x.high + x.high, x.low + x.low}, f, reciprocal);
    } else {
      x = square(task, x, x, f, reciprocal);
    }
  }
  return x;
}

// 1 if the candidate divides 2^p - 1, else 0.
INLINE Word divides(const Task* task, Word index) {
  const Pair x = power(task, candidate(task, index));
  return TRUTH(x.high + x.low == 1);
}

#endif
