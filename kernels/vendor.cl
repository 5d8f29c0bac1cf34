// What differs between vendors. Everything else is portable OpenCL C 1.2.

// Shapes, radices and directions are constants, so inlining and unrolling leave straight code on registers.
#define INLINE static inline __attribute__((always_inline))
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); ++i)

#if NVIDIA

#define GROUP_OF(size)  // NVIDIA ignores the register limit of a kernel that states its group size.

// A barrier for each aligned run of `team` work-items. All of the work-group must call it.
INLINE void synchronize(int team) {
  if (team <= 32) {
    __asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// One word passed between work-groups.
INLINE void post(volatile global int* box, int value) { *box = value; }
INLINE int peek(volatile global int* box) { return *box; }

#else

#define GROUP_OF(size) __attribute__((reqd_work_group_size(size, 1, 1)))
INLINE void synchronize(int team) { barrier(CLK_LOCAL_MEM_FENCE); }
INLINE void post(volatile global int* box, int value) { atomic_xchg(box, value); }
INLINE int peek(volatile global int* box) { return atomic_or(box, 0); }

#endif
