// What benchmarks and the tuner time: the loop of a PRP test, in one job or in several at once.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>

#include "engine/work/common/gerbicz_chain.h"

namespace gimpsd {

// A value of full length, the same in every run. A card draws less power and runs faster on a short one, such as 3.
mpz_class dense_value(uint32_t p);

struct TimedJob {
  std::unique_ptr<Engine> engine;
  Pacer pacer;
  std::optional<GerbiczChain> chain;
};

// Each chain goes on by so many squarings on a thread of its own, as in the service. It returns when all are done.
void advance_together(std::list<TimedJob>& runners, uint64_t squarings);

}  // namespace gimpsd
