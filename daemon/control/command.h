// What an operator can ask of the running service, and its answer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gimpsd::control {

enum class Verb { status, add, pause, resume, finish, unreserve, resend };

struct Command {
  Verb verb = Verb::status;
  std::vector<std::string> devices;  // selectors as typed, for the service to look up; none: every device
  std::string line;                  // for `add`: one worktodo line, as typed
  std::vector<uint32_t> exponents;   // for `unreserve`, or none for all that is not begun; and for `resend`
  bool operator==(const Command&) const = default;
};

struct Reply {
  enum class Outcome { done, failed, bad_input };
  Outcome outcome = Outcome::done;
  std::string text;  // for people: what was done, a line for each thing, or why it was not. No final line end
  bool operator==(const Reply&) const = default;
};

}  // namespace gimpsd::control
