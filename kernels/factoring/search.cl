// The main kernel of trial factoring. Each work-group sieves a segment of the candidates (sieve.cl) and tests the
// survivors with the arithmetic of limbs.cl or pairs.cl. Both steps are in one kernel so that some work-groups sieve
// while others multiply, which keeps different units of a GPU busy at the same time.

// Brings the work-items of a warp back into step. On NVIDIA GPUs since Volta, they can stay diverged after a loop that
// contains an atomic operation, and the search then takes nearly twice as long.
INLINE void reconverge(void) {
#if NVIDIA
  synchronize(32);
#endif
}

// Searches `count` candidates. A hit, which is a candidate that divides M, is recorded as `offset` plus its index.
kernel GROUP_OF(GROUP) void search(global Tally* restrict tally, global ulong* restrict hits,
                                   global const SievePrime* restrict sieve_primes, uint primes, ulong offset,
                                   uint count, Task task) {
  local uint struck[WORDS];
  local uint words_taken;
  if (get_local_id(0) == 0) words_taken = 0;
  const Segment segment = segment_of(struck, count);
  sieve(segment, sieve_primes, primes);

  SurvivorCursor cursor = {0, 0, 0};
  for (;;) {
    Lanes index;
    for (int l = 0; l < LANES; ++l) index.lane[l] = next_survivor(&cursor, segment, &words_taken);
    if (index.lane[0] == NONE) {
      atomic_add(&tally->misses, cursor.misses);
      return;
    }
    reconverge();
    const Lanes is_hit = {divides(&task, index.all)};
    for (int l = 0; l < LANES; ++l) {
      if (index.lane[l] == NONE) continue;
      cursor.misses += 1 - is_hit.lane[l];
      if (is_hit.lane[l]) hits[atomic_inc(&tally->hits) % MOST_HITS] = offset + index.lane[l];
    }
  }
}
