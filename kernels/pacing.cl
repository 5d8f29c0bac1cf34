// Keeps memory and arithmetic busy at the same time. Left alone, all work-groups of a pass load together and then
// compute together.

// How many work-groups of a size run at once, if each work-item has 128 registers, or 96 in a group of 288.
#define RESIDENT(group_size) (COMPUTE_UNITS * (!IS_GPU ? 1 : (group_size) == 288 ? 2 : 512 / (group_size)))

// The first work-groups start one after another, over the time that memory needs to serve them all, so each gets its
// points at full speed. That saves 3 to 8% of a squaring, unless the points all fit the cache.
INLINE void stagger(uint task, uint group_size) {
  // As timed. The groups of radix 18 do best with half as long.
  const uint resident = RESIDENT(group_size), cycles = (group_size % 9 == 0 ? 6500 : 13000) * SHARES;
  const bool is_large = (ulong)WORDS * (4 + 4 * SHARES) > 32 << 20;
  if (is_large && task < resident) pause_for(task * cycles / resident);
}

// A work-group of 512 has a multiprocessor to itself, so it asks for the points of a task that will follow it. That
// saves a tenth of the pass. With smaller work-groups it only crowds the cache.
INLINE bool fetches_ahead(uint group_size) { return group_size >= 512; }
