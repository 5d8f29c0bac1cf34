// Keeps the integer kernels short. Written out, they take minutes to compile and outgrow a GPU's instruction cache,
// and a squaring takes 40% longer. The FP64 kernels are a sixth as long, and are best written out.
//
// ROLLED is a loop that stays one. ROUTINE(name, Type, statement) defines name(x, share, with), which runs the
// statement on one share of a work-item's points x, given a Type of at most 48 bytes.

#if INTEGER
#define ROLLED(i, n) _Pragma("unroll 1") for (int i = 0; i < (n); ++i)
#else
#define ROLLED EACH
#endif

#if INTEGER && IS_GPU

// Each share has a real function. Only vectors pass to it in registers, hence the unions.
typedef union {
  ulong16 vectors[2];
  Wide of[2 * POINTS];
} WidePoints;

typedef union {
  uint16 vectors[2];
  Narrow of[2 * POINTS];
} NarrowPoints;

#define PACK(points, member) \
  EACH (i, POINTS) points.of[2 * i] = x[i].x.member, points.of[2 * i + 1] = x[i].y.member
#define UNPACK(points, member) \
  EACH (i, POINTS) x[i].x.member = points.of[2 * i], x[i].y.member = points.of[2 * i + 1]

#define ROUTINE_OF_SHARE(name, its_share, Points, Vector, member, Type, statement)                                   \
  typedef union {                                                                                                    \
    ulong2 vectors[3];                                                                                               \
    Type with;                                                                                                       \
  } name##_With;                                                                                                     \
  BULKY Points name##_function(Vector first, Vector second, ulong2 a, ulong2 b, ulong2 c) {                          \
    const int share = its_share;                                                                                     \
    const name##_With given = {{a, b, c}};                                                                           \
    const Type with = given.with;                                                                                    \
    Points points = {{first, second}};                                                                               \
    Z x[POINTS] = {0};                                                                                               \
    UNPACK(points, member);                                                                                          \
    statement;                                                                                                       \
    PACK(points, member);                                                                                            \
    return points;                                                                                                   \
  }                                                                                                                  \
  INLINE void name(Z* x, Type with) {                                                                                \
    name##_With given = {0};                                                                                         \
    given.with = with;                                                                                               \
    Points points;                                                                                                   \
    PACK(points, member);                                                                                            \
    points =                                                                                                         \
        name##_function(points.vectors[0], points.vectors[1], given.vectors[0], given.vectors[1], given.vectors[2]); \
    UNPACK(points, member);                                                                                          \
  }

#define ROUTINE(name, Type, statement)                                                   \
  ROUTINE_OF_SHARE(name##_wide, WIDE, WidePoints, ulong16, wide, Type, statement)        \
  ROUTINE_OF_SHARE(name##_narrow, NARROW, NarrowPoints, uint16, narrow, Type, statement) \
  INLINE void name(Z* x, int share, Type with) { share == WIDE ? name##_wide(x, with) : name##_narrow(x, with); }

#else

#define ROUTINE(name, Type, statement) \
  CALLED_ON_CPU void name(Z* x, int share, Type with) { statement; }

#endif
