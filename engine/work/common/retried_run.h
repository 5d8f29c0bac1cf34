// What PRP tests, Lucas-Lehmer tests and both stages of P-1 do alike about failed checks and stops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>

#include "engine/work/common/engine_supervisor.h"
#include "engine/work/common/pacer.h"

namespace gimpsd {

inline constexpr double seconds_to_check_when_stopping = 3;

struct FailedCheck : std::exception {
  FailedCheck(uint64_t at, bool by_roundoff, uint64_t low_bits = 0)
      : position(at), inaccurate(by_roundoff), res64(low_bits) {}

  uint64_t position;
  bool inaccurate;
  uint64_t res64;  // of the wrong value, where a run compares them
};

// What a run makes of a failed check.
struct Rollback {
  std::string check;  // the run's own, as "Gerbicz check", which is what failed unless round-off did
  std::string place;  // as "iteration 5"
  uint64_t back_to = 0;
  size_t in_a_row = 0;
  bool blames_the_length = false;
};

// A run that goes in attempts, each from the last state that it trusts.
class RetriedRun {
 public:
  virtual ~RetriedRun() = default;

 protected:
  // Throws Stopped, or DeviceError when it gives the device up. It saves whichever way it ends.
  void attempt_until_done(EngineSupervisor& supervisor, const Pacer& pacer);

 private:
  virtual bool is_done() const = 0;
  virtual void attempt() = 0;  // may throw FailedCheck
  virtual Rollback roll_back(const FailedCheck& failure) = 0;
  virtual void save() = 0;
};

// Throws Stopped once the time is up, or if the other pacer is asked to stop.
Pacer hurried_pacer(double seconds, const Pacer* to_heed = nullptr);

// Tells the user if a course that begins at `start` is taken up later on, which may be past an injected fault.
void announce_start(EngineSupervisor& supervisor, uint64_t start, uint64_t from);
// Tells the user, if a fault is still to be injected, that it will not be.
void cancel_injected_fault(EngineSupervisor& supervisor);

}  // namespace gimpsd
