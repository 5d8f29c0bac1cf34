// Times the main loops of the Lucas-Lehmer test and of both stages of P-1, for comparison with the loop of a PRP test.
#pragma once

#include "engine/work/benchmark/benchmark.h"

namespace gimpsd {

enum class Loop { lucas_lehmer, stage_1, stage_2 };

// Times a single job. In stage 2 an iteration is one multiplication: either by a difference, or one of the two that
// step from one block to the next. Filling the buffers and the final check are not timed.
Benchmark time_loop(const Device& device, const BenchmarkRequest& request, Loop loop);

}  // namespace gimpsd
