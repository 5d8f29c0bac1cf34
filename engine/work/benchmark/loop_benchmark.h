// Times the real loops of the other kinds of work that run on an Engine, for comparison with a PRP test's.
#pragma once

#include "engine/work/benchmark/benchmark.h"

namespace gimpsd {

enum class Loop { lucas_lehmer, stage_1, stage_2 };

// One job. For stage 2 an iteration is a multiplication: by a difference, or one of the two that step from block to
// block. Filling the buffers and the closing check are not timed.
Benchmark time_loop(const Device& device, const BenchmarkRequest& request, Loop loop);

}  // namespace gimpsd
