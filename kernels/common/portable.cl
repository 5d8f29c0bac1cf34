// The functions of compiler.cl in plain OpenCL C 1.2. With `code=vendor` on AMD, amd.cl replaces a few of them.
#if !NVIDIA

// Hints for NVIDIA's compiler, which otherwise widens 32-bit factors, reorders sums of products and masks the counts of
// shifts. An empty assembly statement has no instruction, but hides where a value came from. Clang for AMD does well
// without them, and would keep the products of a component that is never stored.
#ifdef __NV_CL_C_VERSION
#define HIDE_ORIGIN(constraint, value) __asm("" : constraint(value))
#define ASSUME(truth) __builtin_assume(truth)
#else
#define HIDE_ORIGIN(constraint, value)
#define ASSUME(truth)
#endif

#define GROUPS_START_IN_ORDER 0
#if !AMD

// The passes work in place, and a work-item may store a point that another has loaded. Hence the global fence.
// A small team could use sub_group_barrier(), but then Intel's runtime gets integer products wrong.
INLINE void synchronize(int team) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// OpenCL has no clock. A barrier takes about 30 cycles, and no compiler removes one.
INLINE void pause_for(uint cycles) {
  for (uint waited = 30; waited <= cycles; waited += 30) barrier(CLK_LOCAL_MEM_FENCE);
}

#endif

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
