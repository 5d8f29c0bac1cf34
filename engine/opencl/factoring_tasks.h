// What the kernels of kernels/factoring/ are told: their shape when they are compiled, and a window at each launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "engine/factoring/searcher.h"

namespace gimpsd::factoring {

constexpr uint32_t most_hits = 64;                   // in one window
constexpr uint32_t longest_launch = -deepest_sieve;  // candidates: the kernels count them in 32 bits
constexpr uint32_t fewest_primes = 1024;
constexpr unsigned most_bits_in_pairs = 92;

// Limbs of 32 bits: the fewest that are safe for candidates below 2^bits.
constexpr unsigned limbs_for(unsigned bits) { return std::max(2U, (bits + 4 + 31) / 32); }
constexpr unsigned pairs = 0;  // of doubles, instead of a number of limbs

struct Shape {
  unsigned limbs = pairs;
  unsigned lanes = 1;
  uint32_t group_size = 1;
  uint32_t words = 31 * 256;  // of a segment of the sieve
  uint32_t primes = 1 << 13;  // to sieve with: a power of two, from `fewest_primes` on
  bool nvidia = false;

  uint32_t segment() const { return 32 * words; }
};

std::string source_for(const Shape& shape);

// These two mirror the Task of limbs.cl and pairs.cl, which explain them.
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
// One base B has to suit all of a window's candidates. It does if they have the same length, up to 92 bits.
bool suits_pairs(const Window& window);
PairTask pair_task(const Window& window);

}  // namespace gimpsd::factoring
