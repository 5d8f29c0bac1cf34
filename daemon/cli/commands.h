// The commands, each in a file of its name, with their own options. command_line.cpp lists them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "daemon/cli/common.h"

namespace gimpsd::cli {

Exit devices(const CommonOptions& common);

}  // namespace gimpsd::cli
