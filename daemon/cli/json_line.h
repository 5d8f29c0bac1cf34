// The output of --json: one value on one line, with its members in the order given.
#pragma once

#include <nlohmann/json.hpp>

#include "daemon/cli/common.h"

namespace gimpsd::cli {

using Json = nlohmann::ordered_json;

// A driver's names need not be UTF-8.
inline void print_json(const Json& json) { print_line(json.dump(-1, ' ', false, Json::error_handler_t::replace)); }

}  // namespace gimpsd::cli
