// Powers of two modulo f in 32-bit limbs, by Montgomery's reduction with the products taken column by column (Koc, Acar
// and Kaliski's "finely integrated product scanning"). R = 2^(32 LIMBS).
//
// Bounds: f < R / 16 and x < 4 f. Then x^2 / R < f, the reduction adds less than f, and twice the sum is again below
// 4 f. So nothing is ever compared or subtracted.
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

// Takes the lowest limb off the sum, and leaves the carry into the next column.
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

// -1 / f mod 2^32. The first guess is right to 5 bits, and each of Newton's steps doubles that.
INLINE Word negated_inverse(Word f) {
  Word v = 3 * f ^ 2;
  EACH (step, 3) v *= 2 - f * v;
  return -v;
}

// (x^2 + m f) / R, where each limb of m is chosen to clear one column.
INLINE Limbs montgomery_square(Limbs x, Limbs f, Word inverse) {
  const Limbs x2 = shifted(x, 1);
  Limbs m, y;
  Column sum = {0, 0};
  EACH (column, 2 * LIMBS) {
    EACH (i, LIMBS) {  // Limb i meets itself, and twice the number that the limbs above it make.
      const int j = column - i;
      if (j >= i && j < LIMBS) add_product(&sum, x.limb[i], j <= i + 1 ? x.limb[j] << (j - i) : x2.limb[j]);
    }
    EACH (i, LIMBS) {
      const int j = column - i;
      if (j == 0) m.limb[i] = CONVERT(uint, sum.low) * inverse;
      if (j >= 0 && j < LIMBS) add_product(&sum, m.limb[i], f.limb[j]);
    }
    y.limb[column % LIMBS] = take_limb(&sum);  // The upper columns overwrite the cleared ones.
  }
  return y;
}

// A squaring takes 2^e to 2^(2e - 32 LIMBS), so the powers are negative ones, and need no conversion to Montgomery's
// form. The host chooses the start and the doublings that lead to 2^(1-p).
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

// Whether the power is 2 or f + 2.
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
