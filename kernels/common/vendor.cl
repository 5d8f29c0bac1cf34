// All that differs between the makers of GPUs. Every other file is portable OpenCL C 1.2. NVIDIA is 1 for
// `code=vendor`, which uses inline PTX; the second half of this file has the same functions for `code=portable`.

// Shapes, radices and directions are constants, so inlining and unrolling leave straight code on registers.
#define INLINE static inline __attribute__((always_inline))
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); ++i)

// WORK_ITEM is get_local_id(0), with a remainder that changes nothing but tells the compiler its range. The divisor is
// a power of two, so that the remainder costs nothing.
#define IN_GROUP(t, group_size) ((t) % ((group_size) % 9 == 0 ? (group_size) / 9 * 16 : (group_size)))
#define WORK_ITEM(group_size) IN_GROUP(get_local_id(0), group_size)

// Two rules for all kernels come from faults in NVIDIA's compiler:
// - Private arrays of different functions must differ in type if they are in use at the same time. When that compiler
// inlines, it may give two arrays of one type the same storage, and the results are wrong without a warning.
// - A function must use the Transform that it is given. Otherwise that compiler learns the shape too late to unroll the
// loops, and the points stay in memory, at an eighth of the speed.

// NVIDIA ignores the register limit of a kernel that states its group size.
#if NVIDIA || defined(LIMITS_REGISTERS)
#define GROUP_OF(size)
#else
#define GROUP_OF(size) __attribute__((reqd_work_group_size(size, 1, 1)))
#endif

// How many work-groups of a size run at once, if each work-item has 128 registers, or 96 in a group of 288.
#define RESIDENT(group_size) (COMPUTE_UNITS * (!IS_GPU ? 1 : (group_size) == 288 ? 2 : 512 / (group_size)))

// Whether a work-group sees another group's stores to different words in the order in which they were made. OpenCL 1.2
// does not promise that. It holds on a CPU, whose caches are coherent, and for the PTX accesses below.
#define ORDERS_GLOBAL_MEMORY (NVIDIA || !IS_GPU)

#if NVIDIA

#define GROUPS_START_IN_ORDER 1  // Taking a ticket instead costs 3% of a squaring.

// A barrier for each aligned run of `team` work-items. All of the work-group must call it.
INLINE void synchronize(int team) {
  if (team <= 32) {
    __asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// Loads and stores of points bypass the L1 cache, where they would displace the twiddles. That saves 8% of a squaring,
// and lets a work-group see what other groups have stored in the same launch.
INLINE ulong2 load_uncached(global const ulong2* from) {
  ulong x, y;
  __asm volatile("ld.relaxed.gpu.global.L1::no_allocate.v2.b64 {%0, %1}, [%2];" : "=l"(x), "=l"(y) : "l"(from));
  return (ulong2)(x, y);
}
INLINE void store_uncached(global ulong2* to, ulong2 bits) {
  __asm volatile("st.global.L1::no_allocate.v2.b64 [%2], {%0, %1};" ::"l"(bits.x), "l"(bits.y), "l"(to));
}
INLINE ulong load_half_uncached(global const ulong* from) {
  ulong bits;
  __asm volatile("ld.relaxed.gpu.global.L1::no_allocate.b64 %0, [%1];" : "=l"(bits) : "l"(from));
  return bits;
}
INLINE void store_half_uncached(global ulong* to, ulong bits) {
  __asm volatile("st.global.L1::no_allocate.b64 [%1], %0;" ::"l"(bits), "l"(to));
}
INLINE void prefetch_line(global const void* from) { __asm volatile("prefetch.global.L2 [%0];" ::"l"(from)); }

// Returns the work-item's number in a way that the compiler cannot see through. See recomputed() in fields/number.cl.
INLINE uint opaque_local_id(uint t) {
  __asm volatile("mov.u32 %0, %%tid.x;" : "=r"(t));
  return t;
}

INLINE uint cycle_count(void) {
  uint cycles;
  __asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles));
  return cycles;
}
INLINE void pause_for(uint cycles) {
  for (const uint start = cycle_count(); cycle_count() - start < cycles;) continue;
}

// Write and read a word through which running work-groups communicate.
INLINE void write_slot(volatile global int* slot, int value) { *slot = value; }
INLINE int read_slot(volatile global int* slot) { return *slot; }

// Adds 1 to the counter, once all that the work-group stored before its last barrier can be seen by the others.
INLINE void count_as_finished(global int* counter) {
  __asm volatile("red.release.gpu.global.add.s32 [%0], 1;" ::"l"(counter) : "memory");
}

// A 64-bit value as its two registers, and back.
INLINE uint2 split(ulong a) {
  uint low, high;
  __asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(a));
  return (uint2)(low, high);
}
INLINE ulong joined(uint low, uint high) {
  ulong a;
  __asm("mov.b64 %0, {%1, %2};" : "=l"(a) : "r"(low), "r"(high));
  return a;
}

// Shifts by less than 64, without the instruction that would take the count modulo 64.
INLINE long shift_up(long a, uint count) {
  __asm("shl.b64 %0, %0, %1;" : "+l"(a) : "r"(count));
  return a;
}
INLINE long shift_down(long a, uint count) {
  __asm("shr.s64 %0, %0, %1;" : "+l"(a) : "r"(count));
  return a;
}

// a b + c in one instruction. Left to itself, the compiler widens the factors or adds the products up separately.
INLINE long long_mad(int a, int b, long c) {
  __asm(
      "{ .reg .s32 low, high; mov.b64 {low, high}, %0; mad.lo.cc.s32 low, %1, %2, low; madc.hi.s32 high, %1, %2, high; "
      "mov.b64 %0, {low, high}; }"
      : "+l"(c)
      : "r"(a), "r"(b));
  return c;
}
INLINE ulong ulong_mad(uint a, uint b, ulong c) {
  __asm(
      "{ .reg .u32 low, high; mov.b64 {low, high}, %0; mad.lo.cc.u32 low, %1, %2, low; madc.hi.u32 high, %1, %2, high; "
      "mov.b64 %0, {low, high}; }"
      : "+l"(c)
      : "r"(a), "r"(b));
  return c;
}

#else

// Hints for NVIDIA's compiler, which otherwise widens 32-bit factors, reorders sums of products and masks the counts of
// shifts. An empty assembly statement has no instruction, but hides where a value came from. Clang for AMD does well
// without them, and would keep the products of a share that is never stored.
#ifdef __NV_CL_C_VERSION
#define HIDE_ORIGIN(constraint, value) __asm("" : constraint(value))
#define ASSUME(truth) __builtin_assume(truth)
#else
#define HIDE_ORIGIN(constraint, value)
#define ASSUME(truth)
#endif

#define GROUPS_START_IN_ORDER 0
// The passes work in place, and a work-item may store a point that another has loaded. Hence the global fence.
INLINE void synchronize(int team) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
INLINE ulong2 load_uncached(global const ulong2* from) { return *from; }
INLINE void store_uncached(global ulong2* to, ulong2 bits) { *to = bits; }
INLINE ulong load_half_uncached(global const ulong* from) { return *from; }
INLINE void store_half_uncached(global ulong* to, ulong bits) { *to = bits; }
INLINE void prefetch_line(global const void* from) {}
INLINE uint opaque_local_id(uint t) {
#if defined(__AMDGCN__)
  __asm volatile("" : "+v"(t));
#elif defined(__NV_CL_C_VERSION)
  __asm volatile("" : "+r"(t));
#endif
  return t;
}
INLINE void pause_for(uint cycles) {}
INLINE void write_slot(volatile global int* slot, int value) { atomic_xchg(slot, value); }
INLINE int read_slot(volatile global int* slot) { return atomic_or(slot, 0); }
INLINE void count_as_finished(global int* counter) { atomic_inc(counter); }  // enough for a CPU's coherent caches
INLINE uint2 split(ulong a) { return as_uint2(a); }
INLINE ulong joined(uint low, uint high) { return upsample(high, low); }
INLINE long shift_up(long a, uint count) {
  ASSUME(count < 64);
  return (ulong)a << count;
}
INLINE long shift_down(long a, uint count) {
  ASSUME(count < 64);
  return a >> count;
}
INLINE long long_mad(int a, int b, long c) {
  HIDE_ORIGIN("+r", a);
  HIDE_ORIGIN("+r", b);
  long sum = (ulong)((long)a * b) + c;
  HIDE_ORIGIN("+l", sum);
  return sum;
}
INLINE ulong ulong_mad(uint a, uint b, ulong c) { return (ulong)a * b + c; }

#endif
