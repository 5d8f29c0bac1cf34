// Compares residues and sums buffers on the device, so that checks need not copy them to the host.

// Carries through the run that starts at word `first` of a - b. Clears `exact` if any digit of the run is left.
INLINE long carry_through(Base base, global const PlainDigit* a, global const PlainDigit* b, uint first, long carry,
                          bool* exact) {
  EACH (j, RUN) {
    const int width = width_of(base, first + j);
    const long sum = carry + a[first + j] - b[first + j];
    *exact &= (sum & ((1L << width) - 1)) == 0;
    carry = (sum + (1L << (width - 1))) >> width;
  }
  return carry;
}

// `digits` holds two numbers, and *differ is set unless they are equal modulo 2^p - 1. Digits are not unique, but the
// difference is 0 exactly when some cycle of carries clears every one of them. If there is such a cycle, a run's carry
// out is the same whatever small carry comes in, so each work-item can find its own from the run before it.
kernel void compare(const Base base, global const PlainDigit* digits, global uint* differ) {
  const uint first = RUN * get_global_id(0);
  global const PlainDigit *a = digits, *b = digits + WORDS;
  bool exact = true, ignored = true;
  const long carry_in = carry_through(base, a, b, (first + WORDS - RUN) % WORDS, 0, &ignored);
  const long carry_out = carry_through(base, a, b, first, carry_in, &exact);
  const long assumed_by_next = carry_through(base, a, b, first, 0, &ignored);
  if ((!exact || carry_out != assumed_by_next) && read_slot((global int*)differ) == 0) atomic_or(differ, 1);
}

// Adds to sums[0] the sum of the words, and to sums[1] the sum of word i times 2 i + 1, both modulo 2^32.
kernel void checksum(global const uint* words, uint first, uint count, global uint* sums) {
  words += first;
  uint plain = 0, weighted = 0;
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
    plain += words[i], weighted += words[i] * (2 * i + 1);
  }
  atomic_add(sums, plain), atomic_add(sums + 1, weighted);
}
