// What `code=vendor` changes on AMD's cards, whose compiler is LLVM. The rest comes from portable.cl.
//
// A SIMD of a Vega or a CDNA card runs two waves only if each has at most 128 registers, and 16 points take 64 of them.
// Left alone, LLVM starts loads early and finishes arithmetic late, and needs up to 256. The three hints here have no
// instructions to speak of, but hold it to the order of the source. scripts/kernel-report shows the result.
#if AMD

#define OLD_LLVM (__clang_major__ < 16)  // It needs a few more hints, which would hinder its successors.

// The value must be in a register here, and the compiler forgets where it came from.
#define PIN(value) __asm volatile("" : "+v"(value))

// No instruction may be moved across this point.
INLINE void keep_order(void) {
#if __has_builtin(__builtin_amdgcn_sched_barrier)
  __builtin_amdgcn_sched_barrier(0);
#endif
}

// Zero, but the compiler cannot tell. A load whose address has it added is not moved out of a loop or merged with
// another.
INLINE uint opaque_zero(void) {
  uint zero;
  __asm volatile("s_mov_b32 %0, 0" : "=s"(zero));
  return zero;
}

// A wave has 32 or 64 work-items, and its accesses to local memory happen in order, so they need no barrier.
INLINE void synchronize(int team) {
  if (team > 32) return barrier(CLK_LOCAL_MEM_FENCE);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Sleeps in steps of 512 cycles.
INLINE void pause_for(uint cycles) {
  for (uint slept = 512; slept <= cycles; slept += 512) __builtin_amdgcn_s_sleep(8);
}

#else

#define OLD_LLVM 0
#define PIN(value) (void)0
INLINE void keep_order(void) {}
INLINE uint opaque_zero(void) { return 0; }

#endif
