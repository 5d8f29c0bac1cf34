// The sieve of Eratosthenes on the candidates first + i step. A work-group of GROUP work-items sieves one segment of at
// most 32 WORDS candidates in its local memory, and then hands the survivors out among its work-items.

#if GROUP == 1
#define SET_BITS(word, bits) (*(word) |= (bits))
#define TAKE_NEXT(counter) ((*(counter))++)
#else
#define SET_BITS(word, bits) atomic_or(word, bits)
#define TAKE_NEXT(counter) atomic_inc(counter)
#endif

// The primes from 13 to 59 strike a word at a time. The others up to about 3,700 are each shared by a team of
// work-items.
#define DENSE_PRIMES 12
#define SHARED_PRIMES 512
#define TEAM (GROUP < 32 ? GROUP : 32)

// A prime q, and the candidates that it divides.
typedef struct __attribute__((aligned(16))) {
  uint q;
  uint reciprocal;  // floor(2^32 / q)
  uint last;        // the greatest i below 2^32 that it strikes
} Striker;

// What a window's launches have done. The host compares it with what it asked for, which shows a launch or a
// work-group that did nothing.
typedef struct {
  uint hits, misses;  // candidates
  uint sound_strikers;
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

// q divides candidate i when i = -first / step (mod q). The exponent divides the step and no candidate, so its
// neighbour in the list stands in for it.
kernel void aim(global Striker* restrict strikers, global const uint* restrict primes, ulong first_high, uint first_low,
                ulong step) {
  const uint j = get_global_id(0);
  const uint q = primes[step % primes[j] != 0 ? j : j ^ 1];
  const uint i = (q - first_modulo(q, first_high, first_low)) * inverse_modulo(step % q, q) % q;
  strikers[j] = (Striker){q, UINT_MAX / q, UINT_MAX - (UINT_MAX - i) % q};
}

// A wrong striker would strike candidates that its prime does not divide. This runs after the search, so it also sees
// damage that came in the meantime.
kernel void check_aim(global const Striker* restrict strikers, global Tally* restrict tally, ulong first_high,
                      uint first_low, ulong step) {
  const Striker s = strikers[get_global_id(0)];
  if (s.q < 13 || s.reciprocal != UINT_MAX / s.q || s.last <= UINT_MAX - s.q) return;
  const ulong last_struck = first_modulo(s.q, first_high, first_low) + s.last * (step % s.q);
  if (last_struck % s.q == 0) atomic_inc(&tally->sound_strikers);
}

// How far it is from candidate `from` to the next that is struck. Needs from <= 2^32 - q.
INLINE uint distance_to_strike(Striker s, uint from) {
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

// Each work-item keeps to its own words.
INLINE void strike_words(Segment segment, Striker s) {
  const uint me = get_local_id(0);
  const ulong comb = 1 | 1UL << s.q | (s.q < 16 ? 1UL << 2 * s.q : 0);
  const uint slip = 32 * GROUP % s.q;
  uint distance = distance_to_strike(s, segment.begin + 32 * me);
  for (uint w = me; w < words_of(segment); w += GROUP) {
    segment.struck[w] |= (uint)(comb << distance);
    distance = min(distance - slip, distance - slip + s.q);
  }
}

// Each team takes whole primes, and its members take turns at a prime's multiples.
INLINE void strike_bits(Segment segment, global const Striker* strikers, uint from, uint to, uint team) {
  const uint me = get_local_id(0);
  for (uint j = from + me / team; j < to; j += GROUP / team) {
    const Striker s = strikers[j];
    for (uint i = distance_to_strike(s, segment.begin) + me % team * s.q; i < segment.length; i += team * s.q) {
      SET_BITS(&segment.struck[i / 32], 1U << i % 32);
    }
  }
}

// The bits past the segment's end count as struck.
INLINE void sieve(Segment segment, global const Striker* strikers, uint primes) {
  for (uint w = get_local_id(0); w < words_of(segment); w += GROUP) {
    segment.struck[w] = w < segment.length / 32 ? 0 : UINT_MAX << segment.length % 32;
  }
  for (uint j = 0; j < DENSE_PRIMES; ++j) strike_words(segment, strikers[j]);
  barrier(CLK_LOCAL_MEM_FENCE);
  strike_bits(segment, strikers, DENSE_PRIMES, SHARED_PRIMES, TEAM);
  strike_bits(segment, strikers, SHARED_PRIMES, primes, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The word that a work-item has taken, its survivors that are yet to be tested, and how many candidates of all its
// words have been struck or have failed the test.
typedef struct {
  uint word;
  uint survivors;
  uint misses;
} Hand;

#define NONE UINT_MAX

// A work-item takes another word whenever its hand is empty. So all stay busy to the segment's end, without a list.
INLINE uint next_survivor(Hand* hand, Segment segment, local uint* words_taken) {
  while (hand->survivors == 0) {
    hand->word = TAKE_NEXT(words_taken);
    if (hand->word >= words_of(segment)) return NONE;
    hand->survivors = ~segment.struck[hand->word];
    hand->misses += min(segment.length - 32 * hand->word, 32U) - popcount(hand->survivors);
  }
  const uint bit = 31 - clz(hand->survivors);
  hand->survivors ^= 1U << bit;
  return segment.begin + 32 * hand->word + bit;
}
