// Runs another program beside the event loop, with a time limit. No shell is involved.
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
};

// Its output goes to our standard error. It is killed, with its own children, when patience or the loop runs out.
// `done` is called as Channels::Done is.
void run_child(boost::asio::io_context& loop, Invocation invocation, std::chrono::milliseconds patience,
               std::function<void(std::string failure)> done);

}  // namespace gimpsd::alerts
