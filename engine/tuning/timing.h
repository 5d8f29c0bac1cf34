// The result of timing one plan, and the conclusions that follow from a list of such results.
#pragma once

#include <ctime>
#include <string>
#include <vector>

namespace gimpsd::tuning {

struct Timing {
  // `failed` means a device error before there was an answer, and `crashed` that the process died during the trial.
  enum class Verdict { right, wrong, failed, crashed };

  std::string plan;
  unsigned jobs = 1;  // how many ran at once
  Verdict verdict = Verdict::right;
  double seconds = 0;    // for each squaring of any of the jobs
  double noise = 0;      // the spread of the samples, as a fraction of `seconds`
  double copies = 0;     // `seconds` over the time to copy a residue in the device's memory; 0 if unknown
  std::time_t date = 0;  // of the trial
  std::string trouble;   // what went wrong, if anything; it is not stored
};

// In the order of timing, which has the likeliest plan first.
using Timings = std::vector<Timing>;

// Adds the result of a trial. A right one replaces the earlier results of the same trial, bad ones included.
void record(Timings& timings, const Timing& timing);

// Whether the plan has given a wrong answer that no later trial has cleared.
bool was_wrong(const Timings& timings, const std::string& plan);

// Whether the trial has never run, or went badly long enough ago to be repeated. The error may have been a passing one.
bool is_open(const Timings& timings, const std::string& plan, unsigned jobs, std::time_t today);

// The fastest of the allowed plans with that many jobs, or null. A plan must beat an earlier one by more than the
// noise, and one that was wrong cannot win.
const Timing* winner(const Timings& timings, const std::vector<std::string>& allowed, unsigned jobs);

// Whether two jobs get clearly more done than one.
bool gains(const Timing& pair, const Timing& alone);

// One line for people.
std::string describe(const Timing& timing);

}  // namespace gimpsd::tuning
