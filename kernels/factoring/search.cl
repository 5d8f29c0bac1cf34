// Trial factoring in one kernel: each work-group sieves a segment and tests its survivors. While some groups sieve,
// others multiply, and those two keep different units of a GPU busy. So do the two kinds of arithmetic: the first
// `integer_items` work-items of a group use limbs, and the rest use pairs of doubles.

// Since Volta, NVIDIA lets the work-items of a warp drift apart in a loop that has an atomic operation.
INLINE void reconverge(void) {
#if NVIDIA
  synchronize(32);
#endif
}

// A hit is recorded as `offset` plus its index in this launch.
kernel GROUP_OF(GROUP) void search(global uint* restrict hit_count, global ulong* restrict hits,
                                   global const Striker* restrict strikers, uint primes, ulong offset, uint count,
                                   uint integer_items, LimbTask limb_task, PairTask pair_task) {
  local uint struck[WORDS];
  local uint words_taken;
  if (get_local_id(0) == 0) words_taken = 0;
  const Segment segment = sieve(struck, count, strikers, primes);

  Hand hand = {0, 0};
  for (;;) {
    Lanes index, divides;
    for (int l = 0; l < LANES; ++l) index.lane[l] = next_survivor(&hand, segment, &words_taken);
    if (index.lane[0] == NONE) return;
    reconverge();
    divides.all = !FP64 || get_local_id(0) < integer_items ? divides_in_limbs(&limb_task, index.all)
                                                           : divides_in_pairs(&pair_task, index.all);
    for (int l = 0; l < LANES; ++l) {
      if (divides.lane[l] && index.lane[l] != NONE) hits[atomic_inc(hit_count) % MOST_HITS] = offset + index.lane[l];
    }
  }
}
