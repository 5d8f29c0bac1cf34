// What a running job says of itself.
#pragma once

#include <cstdint>
#include <string>

namespace gimpsd::job {

// The status API shows these names.
namespace stage {
inline constexpr const char* tuning = "tuning";  // It comes before the checkpoint is read.
inline constexpr const char* prp = "PRP";
inline constexpr const char* proof = "proof";
inline constexpr const char* cert = "CERT";
inline constexpr const char* lucas_lehmer = "LL";
inline constexpr const char* p_minus_1_first = "S1";
inline constexpr const char* p_minus_1_second = "S2";
}  // namespace stage

struct Progress {
  std::string stage;                        // one of the above, or as "TF77"
  double fraction = 0;                      // of the stage
  uint64_t iteration = 0;                   // of the stage
  double us_per_iteration = 0;              // 0 until it is known
  double eta_seconds = 0;                   // to the end of the job, proof included; 0 until the speed is known
  unsigned errors = 0;                      // failed checks since the start of the job
  bool room_for_another = false;            // the device would get more done with a second job beside this one
  bool parked = false;                      // it has freed the device, and waits for the host
  bool has_other_plan_when_shared = false;  // it would run on another plan if a second job came or went
  unsigned products_per_iteration = 1;
};

}  // namespace gimpsd::job
