// The candidates of a range of bits, and the order in which they are searched: class by class, by increasing k mod
// 4620.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/factoring/searcher.h"

namespace gimpsd::factoring {

// The f = 2 k p + 1 with 2^from_bits < f < 2^to_bits, short of M itself.
struct Range {
  uint32_t exponent = 0;
  unsigned from_bits = 0;
  unsigned to_bits = 0;
};

// How far a search has come.
struct Position {
  uint32_t next_class = 0;         // All k mod 4620 below this are done; 4620 at the end.
  mpz_class done_in_class = 0;     // candidates, from the least
  std::vector<mpz_class> factors;  // as found, so perhaps composite
  unsigned errors = 0;             // failures of the device, each of which had work done again
  mpz_class searched = 0;          // candidates of all classes, added up as the devices accounted for them
  bool operator==(const Position&) const = default;
};

// False if all the class's f are 3 or 5 mod 8, or multiples of 3, 5, 7 or 11. For p > 11 that leaves 960.
bool can_hold_factors(uint32_t p, uint32_t k_class);

// Up to so many candidates from the position on, which it first moves past whatever classes have none left.
// Nothing at the end of the range.
std::optional<Window> next_window(const Range& range, Position& position, uint64_t at_most);

// How many candidates lie before the position.
mpz_class candidates_before(const Range& range, const Position& position);
// Whether just that many have been searched, and its factors are factors.
bool is_consistent(const Range& range, const Position& position);

// About how many candidates lie after the position.
double candidates_left(const Range& range, const Position& position = {});

}  // namespace gimpsd::factoring
