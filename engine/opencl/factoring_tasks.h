// Prepares the input of the trial factoring kernels in kernels/factoring/. A Shape holds their compile-time constants,
// and a task describes the window of candidates for one launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "engine/factoring/searcher.h"

namespace gimpsd::factoring {

constexpr uint32_t most_hits = 64;                   // in one window
constexpr uint32_t longest_launch = -deepest_sieve;  // 2^32 - 2^23 candidates: the kernels use 32-bit indices
constexpr uint32_t fewest_primes = 1024;
constexpr unsigned most_bits_in_pairs = 92;

// The number of 32-bit limbs for candidates below 2^bits. limbs.cl needs four spare bits.
constexpr unsigned limbs_for(unsigned bits) { return std::max(2U, (bits + 4 + 31) / 32); }
constexpr unsigned pairs = 0;  // as Shape::limbs, selects pairs of doubles instead of integer limbs

struct Shape {
  unsigned limbs = pairs;
  unsigned lanes = 1;
  uint32_t group_size = 1;
  uint32_t words = 31 * 256;  // 32-bit words in a segment of the sieve, with a bit for each candidate
  uint32_t primes = 1 << 13;  // how many to sieve with: a power of two, at least `fewest_primes`
  bool nvidia = false;

  uint32_t segment() const { return 32 * words; }
};

std::string source_for(const Shape& shape);

// These must have the same layout as the structs named Task in limbs.cl and pairs.cl, where the members are explained.
struct LimbTask {
  std::array<uint32_t, 4> first{};
  std::array<uint32_t, 2> step{};
  std::array<uint32_t, 4> start{};
  uint32_t squarings = 0, doublings = 0;
};
struct PairTask {
  double grid = 0, biased_grid = 0, first_high = 0, first_low = 0, step = 0, start = 0;
  uint32_t squarings = 0, doublings = 0;
};

LimbTask limb_task(const Window& window, unsigned limbs);
// Whether a single base B satisfies the bounds of pairs.cl for all of the window's candidates. That is always so if
// they have the same bit length, of at most 92.
bool suits_pairs(const Window& window);
PairTask pair_task(const Window& window);

}  // namespace gimpsd::factoring
