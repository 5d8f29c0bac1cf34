// An engine's operations against GMP's answers. Each test throws a DeviceError that names the first to go wrong.
#pragma once

#include "engine/engine.h"
#include "engine/work/common/pacer.h"

namespace gimpsd {

// Whatever tests and proofs use. One operand of each product is short, so GMP keeps up at any size.
void quick_self_test(Engine& engine, Pacer& pacer);

// The same for what only these use.
void lucas_lehmer_self_test(Engine& engine, Pacer& pacer);
void stage_2_self_test(Engine& engine, Pacer& pacer);

// Every operation, with operands of full length.
void full_self_test(Engine& engine, Pacer& pacer);

}  // namespace gimpsd
