// Carries out the operator's commands. Each only changes what is stored, and is answered once that is on disk; the
// service then acts on it as it would after a restart.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "daemon/control/command.h"
#include "daemon/service/clerk.h"
#include "daemon/service/scheduler.h"

namespace gimpsd::service {

class Desk {
 public:
  using Answer = std::function<void(control::Reply)>;

  Desk(const Setup& setup, Cards& cards, const Scheduler& scheduler, Clerk& clerk)
      : setup_(setup), cards_(cards), scheduler_(scheduler), clerk_(clerk) {}

  // Throws std::invalid_argument, and then has changed nothing.
  void obey(const control::Command& command, const Answer& answer);

 private:
  std::vector<size_t> chosen_devices(const control::Command& command) const;
  void set_duty(const control::Command& command, const Answer& answer);
  void add(const control::Command& command, const Answer& answer);
  void unreserve(const control::Command& command, const Answer& answer);
  void resend(const control::Command& command, const Answer& answer);
  // The change returns the text of the answer.
  void change(const std::string& what, std::function<std::string(store::Store&)> change, const Answer& answer);
  void conclude(bool made, const std::string& text, const Answer& answer) const;

  const Setup& setup_;
  Cards& cards_;
  const Scheduler& scheduler_;
  Clerk& clerk_;
};

}  // namespace gimpsd::service
