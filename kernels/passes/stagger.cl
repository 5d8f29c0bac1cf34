// Overlaps memory traffic with arithmetic. If all work-groups of a pass start together, they all load while the
// arithmetic units idle, and then all compute while memory idles.

// `start=staggered` delays the first work-groups so that they start one after another, over the time that memory needs
// to serve them all. Each then gets its points at full speed, and later groups inherit the offsets. That saves 3 to 8%
// of a squaring, unless all the points fit in the L2 cache.
INLINE void stagger(uint task, uint group_size) {
  // The delays were timed on an H100. The groups of radix 18 do best with half as long.
  const uint resident = RESIDENT(group_size), cycles = group_size % 9 == 0 ? 6500 : 13000;
  if (STAGGERED && task < resident) pause_for(task * cycles / resident);
}

// A work-group of 512 has a multiprocessor to itself, so nothing overlaps with its loads. It therefore prefetches the
// points of a task that will start after it, which saves a tenth of the pass. With smaller groups that would only crowd
// the cache.
INLINE bool prefetches_next_task(uint group_size) { return group_size >= 512; }
