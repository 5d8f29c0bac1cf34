// What the kernels of kernels/factoring/ are told: their shape when they are compiled, and a window at each launch.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/factoring/searcher.h"

namespace gimpsd::factoring {

constexpr uint32_t most_hits = 64;                   // in one window
constexpr uint32_t longest_launch = -deepest_sieve;  // candidates: the kernels count them in 32 bits
constexpr unsigned most_bits_in_pairs = 92;

struct Shape {
  unsigned limbs = 3;
  unsigned lanes = 1;
  uint32_t group_size = 256;
  uint32_t words = 31 * 256;  // of a segment of the sieve
  uint32_t primes = 1 << 16;  // to sieve with; a multiple of the group size, and even
  bool fp64 = false;
  bool nvidia = false;

  uint32_t segment() const { return 32 * words; }
};

// The fewest that are safe for candidates below 2^bits.
constexpr unsigned limbs_for(unsigned bits) { return std::max(2U, (bits + 4 + 31) / 32); }

std::string source_for(const Shape& shape);

// These two mirror the structs of limbs.cl and pairs.cl, which explain them.
struct LimbTask {
  std::array<uint32_t, 4> first{}, step{}, start{};
  uint32_t squarings = 0, doublings = 0;
};
struct PairTask {
  double grid = 0, biased_grid = 0, first_high = 0, first_low = 0, step = 0, start = 0;
  uint32_t squarings = 0, doublings = 0;
};

LimbTask limb_task(const Window& window, unsigned limbs);
// Nothing if no one base suits all of the window's candidates.
std::optional<PairTask> pair_task(const Window& window);

}  // namespace gimpsd::factoring
