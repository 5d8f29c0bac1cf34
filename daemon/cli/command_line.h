// From the arguments to a command, and from whatever it throws to a message and an exit code.
#pragma once

#include "daemon/cli/common.h"

namespace gimpsd::cli {

Exit run_command_line(int argc, char** argv) noexcept;

}  // namespace gimpsd::cli
