// Vector types for trial factoring, so that the same code uses a CPU's SIMD units. A work-item tests LANES candidates
// at once, one in each lane of a vector. On a GPU, LANES is 1 and the types are scalars.

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#if LANES == 1
#define VECTOR(type) type
#else
#define VECTOR(type) JOIN(type, LANES)
#endif
#define CONVERT(type, x) JOIN(convert_, VECTOR(type))(x)

// 1 in the lanes where the condition holds, and 0 in the others.
#define TRUTH(condition) (CONVERT(uint, condition) & 1)

typedef VECTOR(uint) Word;

typedef union {
  Word all;
  uint lane[LANES];
} Lanes;
