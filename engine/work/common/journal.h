// The interface through which a run loads and saves checkpoints, stores proof residues and reports its progress. It
// keeps the engine independent of files. The checkpoint type State must have position() and a member `verified`.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <functional>
#include <optional>

namespace gimpsd {

// The base class stores nothing, so a run that needs no checkpoints can use it directly.
template <typename State>
class JournalOf {
 public:
  virtual ~JournalOf() = default;

  // The latest intact checkpoint, verified or unverified as requested, whose position is no later than `at_most`.
  virtual std::optional<State> load(bool /*verified*/, uint64_t /*at_most*/) { return std::nullopt; }
  // save() stores a checkpoint, and keep() stores the proof residue of an iteration; they reach the disk in the order
  // of the calls. After a rollback, the same residue may be stored again. It is passed as a function like the one from
  // Engine::fetch(), so that the run need not wait for its conversion.
  virtual void save(const State& /*checkpoint*/) {}
  virtual void keep(uint64_t /*point*/, std::function<mpz_class()>&& /*x*/) {}
  // Withdraws the unverified checkpoint, which has proved wrong.
  virtual void retract() {}
  // Withdraws the verified checkpoint at this position, which has proved wrong and must not be loaded again.
  virtual void discard(uint64_t /*position*/) {}
  // Reports the run's progress and its number of failed checks.
  virtual void reached(uint64_t /*iteration*/, unsigned /*errors*/) {}
};

}  // namespace gimpsd
