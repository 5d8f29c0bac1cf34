// The functions of compiler.cl in plain OpenCL C. With `code=vendor` on AMD, amd.cl replaces a few of them.
#if !NVIDIA

#define GROUPS_START_IN_ORDER 0
#if !AMD

// A team that lies within one sub-group waits for that alone. This takes sub-groups to be runs of consecutive
// work-items, which OpenCL does not promise, so the cautious plan is built as OpenCL C 1.2 and does without. So do
// CPUs: with sub_group_barrier(), Intel's runtime for them gets integer products wrong.
//
// The passes work in place, and a work-item may store a point that another has loaded. Hence the global fence.
INLINE void synchronize(int team) {
#if GPU_COMPILER && __OPENCL_C_VERSION__ >= 200 && (defined(cl_khr_subgroups) || defined(__opencl_c_subgroups))
  if (get_max_sub_group_size() % team == 0) return sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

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

// Since OpenCL C 2.0 an atomic operation has a scope, and some compilers give the older ones that of a work-group.
#if __OPENCL_C_VERSION__ >= 200 && HAS_DEVICE_ATOMICS
#define ON_SLOT(operation, slot, ...)                                                                   \
  atomic_##operation##_explicit((volatile global atomic_int*)slot, ##__VA_ARGS__, memory_order_relaxed, \
                                memory_scope_device)
INLINE void write_slot(global int* slot, int value) { ON_SLOT(store, slot, value); }
INLINE int read_slot(global int* slot) { return ON_SLOT(load, slot); }
INLINE int exchange_slot(global int* slot, int value) { return ON_SLOT(exchange, slot, value); }
INLINE int increment_slot(global int* slot) { return ON_SLOT(fetch_add, slot, 1); }
#else
INLINE void write_slot(global int* slot, int value) { atomic_xchg(slot, value); }
INLINE int read_slot(global int* slot) { return atomic_or(slot, 0); }
INLINE int exchange_slot(global int* slot, int value) { return atomic_xchg(slot, value); }
INLINE int increment_slot(global int* slot) { return atomic_inc(slot); }
#endif
INLINE void count_as_finished(global int* counter) { increment_slot(counter); }  // enough for a CPU's coherent caches

INLINE uint2 split(ulong a) { return as_uint2(a); }
INLINE ulong joined(uint low, uint high) { return as_ulong((uint2)(low, high)); }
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

#endif
