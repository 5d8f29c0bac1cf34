// The commands that an operator can send to the running service, and the service's reply.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gimpsd::control {

enum class Verb { status, add, pause, resume, finish, unreserve, resend };

struct Command {
  Verb verb = Verb::status;
  std::vector<std::string> devices;  // selectors as typed, which the service resolves; empty: every device
  std::string line;                  // for `add`: one worktodo line, as typed
  std::vector<uint32_t> exponents;   // for `resend` and `unreserve`; empty: unreserve all unstarted work
  bool operator==(const Command&) const = default;
};

struct Reply {
  enum class Outcome { done, failed, bad_input };
  Outcome outcome = Outcome::done;
  std::string text;  // for people: a line for each thing done, or the reason for failing. No final newline
  bool operator==(const Reply&) const = default;
};

}  // namespace gimpsd::control
