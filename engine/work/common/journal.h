// Where a run's past goes. A State has a position() in its run, and says whether it is `verified`.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <functional>
#include <optional>

namespace gimpsd {

// This one forgets it all.
template <typename State>
class JournalOf {
 public:
  virtual ~JournalOf() = default;

  // The latest intact checkpoint of that kind, at or before the position.
  virtual std::optional<State> load(bool /*verified*/, uint64_t /*at_most*/) { return std::nullopt; }
  // These two reach the disk in the order of the calls. A point is kept again after a rollback. Its value comes as
  // from Engine::fetch(), so that the run need not wait for it.
  virtual void save(const State& /*checkpoint*/) {}
  virtual void keep(uint64_t /*point*/, std::function<mpz_class()>&& /*x*/) {}
  // The checkpoint that is not verified has proved wrong.
  virtual void retract() {}
  // The verified checkpoint at the position has proved wrong, and is not to be loaded again.
  virtual void discard(uint64_t /*position*/) {}
  virtual void reached(uint64_t /*iteration*/, unsigned /*errors*/) {}
};

}  // namespace gimpsd
