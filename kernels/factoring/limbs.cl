// Tests whether a candidate f divides 2^p - 1, in integer arithmetic on LIMBS limbs of 32 bits. It computes a power of
// two modulo f by Montgomery squarings with R = 2^(32 LIMBS). The partial products are summed column by column, which
// is Koc, Acar and Kaliski's "finely integrated product scanning".
//
// Bounds: f < R / 16 and x < 4 f. Then x^2 / R < f, and the reduction adds less than f, so the result is below 2 f, and
// below 4 f even after a doubling. Montgomery's usual final comparison and subtraction are therefore not needed.
#if !PAIRS

typedef struct {
  Word limb[LIMBS];
} Limbs;

INLINE VECTOR(ulong) two_words(Word high, Word low) { return CONVERT(ulong, high) << 32 | CONVERT(ulong, low); }

// A sum of products: low + 2^64 high.
typedef struct {
  VECTOR(ulong) low;
  Word high;
} Column;

INLINE void add_product(Column* sum, Word a, Word b) {
#if NVIDIA
  __asm(
      "{ .reg .u32 l, h; mov.b64 {l, h}, %0;"
      "  mad.lo.cc.u32 l, %2, %3, l; madc.hi.cc.u32 h, %2, %3, h; addc.u32 %1, %1, 0;"
      "  mov.b64 %0, {l, h}; }"
      : "+l"(sum->low), "+r"(sum->high)
      : "r"(a), "r"(b));
#else
  const VECTOR(ulong) before = sum->low;
  sum->low += CONVERT(ulong, a) * CONVERT(ulong, b);
  sum->high += TRUTH(sum->low < before);
#endif
}

// Removes and returns the lowest limb of the sum. What remains is the carry into the next column.
INLINE Word take_limb(Column* sum) {
  const Word limb = CONVERT(uint, sum->low);
  sum->low = two_words(sum->high, CONVERT(uint, sum->low >> 32));
  sum->high = 0;
  return limb;
}

// x 2^shift, for a shift of 0 or 1.
INLINE Limbs shifted(Limbs x, uint shift) {
  Limbs y;
  EACH (i, LIMBS) y.limb[i] = CONVERT(uint, two_words(x.limb[i], i > 0 ? x.limb[i - 1] : (Word)0) << shift >> 32);
  return y;
}

// -1 / f mod 2^32. The first guess is right to 5 bits, and each Newton step doubles the number of correct bits.
INLINE Word negated_inverse(Word f) {
  Word v = 3 * f ^ 2;
  EACH (step, 3) v *= 2 - f * v;
  return -v;
}

// x^2 / R mod f, computed as (x^2 + m f) / R. Each limb of m is chosen to make one low column zero.
INLINE Limbs montgomery_square(Limbs x, Limbs f, Word inverse) {
  const Limbs x2 = shifted(x, 1);
  Limbs m, y;
  Column sum = {0, 0};
  EACH (column, 2 * LIMBS) {
    EACH (i, LIMBS) {  // Limb i is multiplied by itself, and by twice the number formed by the limbs above it.
      const int j = column - i;
      if (j >= i && j < LIMBS) add_product(&sum, x.limb[i], j <= i + 1 ? x.limb[j] << (j - i) : x2.limb[j]);
    }
    EACH (i, LIMBS) {
      const int j = column - i;
      if (j == 0) m.limb[i] = CONVERT(uint, sum.low) * inverse;
      if (j >= 0 && j < LIMBS) add_product(&sum, m.limb[i], f.limb[j]);
    }
    y.limb[column % LIMBS] = take_limb(&sum);  // The upper columns, which are the result, overwrite the zero ones.
  }
  return y;
}

// The input of one launch. A Montgomery squaring takes 2^e to 2^(2e - 32 LIMBS), so the exponent soon turns negative. A
// negative power tests f just as well, and saves the conversion to Montgomery form: f divides 2^p - 1 if and only if
// 2^(1-p) = 2 (mod f). The host's limb_task() chooses the start and the doublings that lead to that power.
typedef struct {
  uint first[4];  // candidate i is first + i step
  uint step[2];
  uint start[4];
  uint squarings;
  uint doublings;  // bit j: whether to double when j squarings are left. Bit 0 is clear.
} Task;

INLINE Limbs candidate(const Task* task, Word index) {
  Limbs f;
  Column sum = {0, 0};
  EACH (i, LIMBS) {
    sum.low += task->first[i];
    if (i < 2) add_product(&sum, index, (Word)task->step[i]);
    f.limb[i] = take_limb(&sum);
  }
  return f;
}

// 2^(1-p) mod f, below 2 f.
INLINE Limbs power(const Task* task, Limbs f) {
  const Word inverse = negated_inverse(f.limb[0]);
  Limbs x;
  EACH (i, LIMBS) x.limb[i] = task->start[i];
  for (int j = task->squarings - 1; j >= 0; --j)
    x = shifted(montgomery_square(x, f, inverse), task->doublings >> j & 1);
  return x;
}

// 1 if the candidate divides 2^p - 1, else 0. The power is reduced only to below 2 f, so it may be 2 or f + 2.
INLINE Word divides(const Task* task, Word index) {
  const Limbs f = candidate(task, index);
  const Limbs x = power(task, f);
  Word off_two = 0, off_f_plus_two = 0;
  Column sum = {2, 0};
  EACH (i, LIMBS) {
    sum.low += CONVERT(ulong, f.limb[i]);
    off_two |= x.limb[i] ^ (i == 0 ? 2 : 0);
    off_f_plus_two |= x.limb[i] ^ take_limb(&sum);
  }
  return TRUTH(off_two == 0 || off_f_plus_two == 0);
}

#endif
