// Runs another program with a time limit, without blocking the event loop. No shell is involved.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "daemon/net/http.h"

namespace gimpsd::alerts {

struct Invocation {
  std::vector<std::string> arguments;    // the first names the program, which is looked for in PATH
  std::vector<std::string> environment;  // NAME=VALUE, in addition to ours
  std::string input;
  bool discards_output = false;
};

// The program's output goes to our standard error. Its whole process group is killed when the timeout expires or the
// event loop is destroyed. `done` follows the rules of Channels::Done.
void run_child(boost::asio::io_context& loop, Invocation invocation, std::chrono::milliseconds timeout,
               std::function<void(std::string failure)> done);

}  // namespace gimpsd::alerts
