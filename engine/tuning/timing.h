// What a plan did when it was timed, and what follows from a list of such timings.
#pragma once

#include <string>
#include <vector>

namespace gimpsd::tuning {

struct Timing {
  enum class Verdict { right, wrong, failed };  // `failed`: the device gave up before there was an answer

  std::string plan;
  unsigned jobs = 1;  // that ran at once
  Verdict verdict = Verdict::right;
  double seconds = 0;   // for each squaring of any of the jobs
  double noise = 0;     // the spread of the samples, as a share of that
  std::string trouble;  // if it is not right; this is not remembered
};

// In the order of timing, which is the likeliest first.
using Timings = std::vector<Timing>;

// The fastest of the allowed plans with so many jobs, or null. To beat an earlier plan takes more than the noise.
// A plan that was ever wrong never wins.
const Timing* winner(const Timings& timings, const std::vector<std::string>& allowed, unsigned jobs);

// Whether two jobs get clearly more done than one.
bool gains(const Timing& pair, const Timing& alone);

// One line for people.
std::string describe(const Timing& timing);

}  // namespace gimpsd::tuning
