// The retry loop that PRP tests, Lucas-Lehmer tests and both stages of P-1 share. After a failed check the run rolls
// back and tries again. A second failure in a row also replaces the engine, and the fifth gives up on the device.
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
  bool inaccurate;  // whether the round-off check failed
  uint64_t res64;   // of the wrong residue, for runs that compare one failure with the next
};

// A run's account of a failed check, from which the retry loop writes its log message and chooses what to do.
struct Rollback {
  std::string check;  // the name of the run's own check, such as "Gerbicz check"
  std::string place;  // such as "iteration 5"
  uint64_t back_to = 0;
  size_t in_a_row = 0;
  bool suspects_short_transform = false;
};

// The base class of a run that proceeds in attempts, each of which starts from the last state that the run trusts.
class RetriedRun {
 public:
  virtual ~RetriedRun() = default;

 protected:
  // Throws Stopped on request, or DeviceError if the device fails too often. It calls save() however it ends.
  void attempt_until_done(EngineSupervisor& supervisor, const Pacer& pacer);

 private:
  virtual bool is_done() const = 0;
  virtual void attempt() = 0;  // may throw FailedCheck
  virtual Rollback roll_back(const FailedCheck& failure) = 0;
  virtual void save() = 0;
};

// A pacer that throws Stopped at the end of a stride once `seconds` have passed, or once `parent` is asked to stop.
Pacer pacer_with_time_limit(double seconds, const Pacer* parent = nullptr);

// If a run that begins at `start` resumes at the later iteration `from`, tells the user so, and cancels an injected
// fault whose iteration has already passed.
void announce_start(EngineSupervisor& supervisor, uint64_t start, uint64_t from);
// Cancels a pending injected fault, with a warning that it will not happen.
void cancel_injected_fault(EngineSupervisor& supervisor);

}  // namespace gimpsd
