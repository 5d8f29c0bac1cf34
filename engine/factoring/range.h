// Enumerates the candidate factors f = 2 k p + 1 of a range of bit levels, and tracks how far a search has come. As in
// mfaktc, the search takes the classes k mod 4620 in increasing order, and each class in order of increasing k.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/factoring/searcher.h"

namespace gimpsd::factoring {

// The candidates with 2^from_bits < f < 2^to_bits. The upper limit is capped at 2^(p-1), which excludes M itself.
struct Range {
  uint32_t exponent = 0;
  unsigned from_bits = 0;
  unsigned to_bits = 0;
};

// How far a search has come.
struct Position {
  uint32_t next_class = 0;         // All classes below this one are done. It is 4620 at the end.
  mpz_class done_in_class = 0;     // how many candidates of next_class are done, counted from the smallest
  std::vector<mpz_class> factors;  // as they were found, so they may be composite
  unsigned errors = 0;             // device failures, each of which caused work to be repeated
  mpz_class searched = 0;          // candidates done in all classes, as the devices counted them
  bool operator==(const Position&) const = default;
};

// False if every f of the class is 3 or 5 mod 8, which no factor of M can be, or is a multiple of 3, 5, 7 or 11. For
// p > 11, 960 of the 4620 classes remain.
bool can_hold_factors(uint32_t p, uint32_t k_class);

// The next window of up to `at_most` candidates, or nullopt at the end of the range. This moves the position past
// finished and impossible classes, but not past the window that it returns.
std::optional<Window> next_window(const Range& range, Position& position, uint64_t at_most);

// How many candidates lie before the position.
mpz_class candidates_before(const Range& range, const Position& position);
// Checks a position for damage: `searched` must equal candidates_before(), and every factor must divide M.
bool is_consistent(const Range& range, const Position& position);

// About how many candidates lie after the position.
double candidates_left(const Range& range, const Position& position = {});

}  // namespace gimpsd::factoring
