// What the kernels need to know about the compiler and the device. All code that is not portable OpenCL C is in
// this folder, though a few other files branch on NVIDIA or AMD. hints.cl steers the compilers. nvidia.cl and
// portable.cl each define these functions:
//
//   synchronize                     a barrier, which may be cheaper for a team within one warp
//   load_uncached, store_uncached   for the points, which are not worth keeping in the L1 cache
//   prefetch_line                   asks for a cache line that will soon be needed
//   pause_for                       see passes/stagger.cl
//   read_slot, write_slot, ...      communication between running work-groups
//   split, joined, long_mad, ...    integer operations for which a compiler might choose poor instructions

// AMD's extensions need its own compiler. Mesa's Rusticl drives the same cards without them.
#if VENDOR_CODE && defined(__AMDGCN__)
#define AMD 1
#define OLD_LLVM (__clang_major__ < 16)  // It needs a few more hints, which would hinder its successors.
#else
#define AMD 0
#define OLD_LLVM 0
#endif

// Rusticl has one compiler for GPUs and CPUs.
#if IS_GPU || defined(RUSTICL)
#define GPU_COMPILER 1
#else
#define GPU_COMPILER 0
#endif

// Shapes, radices and directions are constants, so inlining and unrolling leave straight code on registers.
#define INLINE static inline __attribute__((always_inline))
#ifdef __AMDGCN__
#define UNROLLED _Pragma("clang loop unroll(full)")  // LLVM 15 gives up on a plain "unroll" whose count it learns late.
#elif INTEL
#define UNROLLED _Pragma("unroll 32")  // Without a count, Intel's compiler spills.
#else
#define UNROLLED _Pragma("unroll")
#endif
#ifdef RUSTICL
#define NOT_UNROLLED  // It unrolls only on request, and with this one it would write invalid SPIR-V.
#else
#define NOT_UNROLLED _Pragma("unroll 1")
#endif
#define EACH(i, n) UNROLLED for (int i = 0; i < (n); ++i)

// WORK_ITEM is get_local_id(0), with a remainder that changes nothing but tells the compiler its range. The divisor is
// a power of two, so that the remainder costs nothing.
#define IN_GROUP(t, group_size) ((t) % ((group_size) % 9 == 0 ? (group_size) / 9 * 16 : (group_size)))
#define WORK_ITEM(group_size) IN_GROUP(get_local_id(0), group_size)

// NVIDIA's compiler inlines everything before it folds a constant, so its time grows with the code that might run. A
// long call that a plan does not need stands behind a condition of macros and enumerators, which Clang drops at once.

// Two rules for all kernels come from faults in NVIDIA's compiler:
// - Private arrays of different functions must differ in type if they are in use at the same time. When that compiler
// inlines, it may give two arrays of one type the same storage, and the results are wrong without a warning.
// - A function must use the Transform that it is given. Otherwise that compiler learns the shape too late to unroll the
// loops, and the points stay in memory, at an eighth of the speed.

// Declares a kernel's work-group size. NVIDIA ignores the register limit of a kernel that does so. AMD is also asked
// for two waves on each SIMD. LLVM 15 must be asked for eight on gfx1100, or it plans for more registers than it
// allots.
#if NVIDIA || defined(LIMITS_REGISTERS)
#define GROUP_OF(size)
#elif AMD
#if OLD_LLVM && defined(__gfx1100__)
#define WAVES 8
#else
#define WAVES 2
#endif
#define GROUP_OF(size) __attribute__((reqd_work_group_size(size, 1, 1), amdgpu_waves_per_eu(WAVES)))
#else
#define GROUP_OF(size) __attribute__((reqd_work_group_size(size, 1, 1)))
#endif

// How many work-groups of a size run at once, if each work-item has 128 registers, or 96 in a group of 288.
#define RESIDENT(group_size) (COMPUTE_UNITS * (!IS_GPU ? 1 : (group_size) == 288 ? 2 : 512 / (group_size)))

// Where the kernels find their RunTable. NVIDIA's instructions can take an operand straight from a kernel's arguments,
// so there it is passed by value. Other compilers would load all of it into registers as the kernel starts.
#if TABLE_BY_VALUE
#define TABLE_SPACE private
#else
#define TABLE_SPACE constant
#endif

// Whether a work-group sees another group's stores to different addresses in the order in which they were made.
// OpenCL 1.2 does not promise that. It holds on a CPU, whose caches are coherent, and for the accesses of nvidia.cl.
#define ORDERS_GLOBAL_MEMORY (NVIDIA || !IS_GPU)
