// The sieve of Eratosthenes on the candidates first + i step. It "strikes out" those with a small prime factor, which
// leaves about a fifth to be tested. A work-group of GROUP work-items sieves one segment of at most 32 WORDS
// candidates, as a bitmap in local memory, and then shares out the survivors among its work-items.

#if GROUP == 1
#define SET_BITS(word, bits) (*(word) |= (bits))
#define TAKE_NEXT(counter) ((*(counter))++)
#else
#define SET_BITS(word, bits) atomic_or(word, bits)
#define TAKE_NEXT(counter) atomic_inc(counter)
#endif

// The primes are sieved in three ways. The first DENSE_PRIMES (13 to 59) hit most words, so each is applied as a mask
// to whole words. Each further prime up to index SHARED_PRIMES (about 3,700) is shared by a team of TEAM work-items.
// Each larger prime is handled by a single work-item.
#define DENSE_PRIMES 12
#define SHARED_PRIMES 512
#define TEAM (GROUP < 32 ? GROUP : 32)

// A sieving prime q. It divides exactly the candidates whose index i is congruent to `last` modulo q.
typedef struct __attribute__((aligned(16))) {
  uint q;
  uint reciprocal;  // floor(2^32 / q)
  uint last;        // the greatest such i below 2^32
} SievePrime;

// Counters of the work done on a window. The host compares them with what it asked for, which reveals a launch or a
// work-group that silently did nothing.
typedef struct {
  uint hits, misses;     // candidates that divide M, and those that were struck out or failed the test
  uint verified_primes;  // SievePrimes that check_offsets() found correct
} Tally;

INLINE ulong first_modulo(uint q, ulong first_high, uint first_low) { return (first_high % q << 32 | first_low) % q; }

// 1 / a mod q, by Euclid's algorithm. Invariant: a = u a_0 and b = v a_0 (mod q).
INLINE uint inverse_modulo(uint a, uint q) {
  int u = 1, v = 0;
  for (uint b = q; a > 1;) {
    const uint quotient = b / a, rest = b % a;
    const int w = v - quotient * u;
    b = a, v = u;
    a = rest, u = w;
  }
  return u < 0 ? u + q : u;
}

// Computes the SievePrime of each prime q before a search: q divides candidate i when i = -first / step (mod q). If q
// is the exponent p, it divides the step and no candidate, so its neighbour in the list is used a second time instead.
kernel void find_offsets(global SievePrime* restrict sieve_primes, global const uint* restrict primes, ulong first_high,
                         uint first_low, ulong step) {
  const uint j = get_global_id(0);
  const uint q = primes[step % primes[j] != 0 ? j : j ^ 1];
  const uint i = (q - first_modulo(q, first_high, first_low)) * inverse_modulo(step % q, q) % q;
  sieve_primes[j] = (SievePrime){q, UINT_MAX / q, UINT_MAX - (UINT_MAX - i) % q};
}

// Verifies each SievePrime, because a wrong one would strike out candidates that its prime does not divide, and so
// could hide a factor. This kernel runs after the search, so that it also detects damage that occurred during the
// search.
kernel void check_offsets(global const SievePrime* restrict sieve_primes, global Tally* restrict tally,
                          ulong first_high, uint first_low, ulong step) {
  const SievePrime s = sieve_primes[get_global_id(0)];
  if (s.q < 13 || s.reciprocal != UINT_MAX / s.q || s.last <= UINT_MAX - s.q) return;
  const ulong last_struck = first_modulo(s.q, first_high, first_low) + s.last * (step % s.q);
  if (last_struck % s.q == 0) atomic_inc(&tally->verified_primes);
}

// The distance from candidate `from` to the first candidate at or after it that q divides. Requires from <= 2^32 - q.
// The remainder modulo q is taken by Barrett reduction.
INLINE uint distance_to_strike(SievePrime s, uint from) {
  const uint n = s.last - from;
  const uint rest = n - mul_hi(n, s.reciprocal) * s.q;
  return min(rest, rest - s.q);
}

typedef struct {
  local uint* struck;  // bit b of word w stands for candidate begin + 32 w + b
  uint begin;
  uint length;
} Segment;

// This work-group's share of `count` candidates.
INLINE Segment segment_of(local uint* struck, uint count) {
  const uint begin = get_group_id(0) * (32 * WORDS);
  return (Segment){struck, begin, min(count - begin, 32U * WORDS)};
}

INLINE uint words_of(Segment segment) { return (segment.length + 31) / 32; }

// Sieves with a prime below 64 by shifting a mask of its multiples. Each word belongs to one work-item, so no atomic
// operation is needed.
INLINE void strike_words(Segment segment, SievePrime s) {
  const uint me = get_local_id(0);
  const ulong multiples = 1 | 1UL << s.q | (s.q < 16 ? 1UL << 2 * s.q : 0);
  const uint stride_mod_q = 32 * GROUP % s.q;
  uint distance = distance_to_strike(s, segment.begin + 32 * me);
  for (uint w = me; w < words_of(segment); w += GROUP) {
    segment.struck[w] |= (uint)(multiples << distance);
    distance = min(distance - stride_mod_q, distance - stride_mod_q + s.q);
  }
}

// Sieves with the primes of index `from` up to `to`, a bit at a time. Each prime goes to one team of `team` work-items,
// whose members take its multiples in turn.
INLINE void strike_bits(Segment segment, global const SievePrime* sieve_primes, uint from, uint to, uint team) {
  const uint me = get_local_id(0);
  for (uint j = from + me / team; j < to; j += GROUP / team) {
    const SievePrime s = sieve_primes[j];
    for (uint i = distance_to_strike(s, segment.begin) + me % team * s.q; i < segment.length; i += team * s.q) {
      SET_BITS(&segment.struck[i / 32], 1U << i % 32);
    }
  }
}

// Sets the bit of every candidate that one of the primes divides. The bits past the segment's end are set too.
INLINE void sieve(Segment segment, global const SievePrime* sieve_primes, uint primes) {
  for (uint w = get_local_id(0); w < words_of(segment); w += GROUP) {
    segment.struck[w] = w < segment.length / 32 ? 0 : UINT_MAX << segment.length % 32;
  }
  for (uint j = 0; j < DENSE_PRIMES; ++j) strike_words(segment, sieve_primes[j]);
  barrier(CLK_LOCAL_MEM_FENCE);
  strike_bits(segment, sieve_primes, DENSE_PRIMES, SHARED_PRIMES, TEAM);
  strike_bits(segment, sieve_primes, SHARED_PRIMES, primes, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// A work-item's progress through the survivors of a segment.
typedef struct {
  uint word;       // the index of the bitmap word that it is working on
  uint survivors;  // the bits of that word that are yet to be tested
  uint misses;     // candidates in all its words so far that were struck out or failed the test
} SurvivorCursor;

#define NONE UINT_MAX

// The index of the next survivor for this work-item to test, or NONE at the end of the segment. A work-item that has
// used up its word takes the next free one. So all work-items stay busy, and no list of survivors has to be built.
INLINE uint next_survivor(SurvivorCursor* cursor, Segment segment, local uint* words_taken) {
  while (cursor->survivors == 0) {
    cursor->word = TAKE_NEXT(words_taken);
    if (cursor->word >= words_of(segment)) return NONE;
    cursor->survivors = ~segment.struck[cursor->word];
    cursor->misses += min(segment.length - 32 * cursor->word, 32U) - popcount(cursor->survivors);
  }
  const uint bit = 31 - clz(cursor->survivors);
  cursor->survivors ^= 1U << bit;
  return segment.begin + 32 * cursor->word + bit;
}
