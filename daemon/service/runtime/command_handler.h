// Carries out the operator's commands. Each only changes what is stored, and is answered once that is on disk; the
// service then acts on it as it would after a restart.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "daemon/control/command.h"
#include "daemon/service/common/async_store.h"
#include "daemon/service/scheduling/scheduler.h"

namespace gimpsd::service {

class CommandHandler {
 public:
  using Answer = std::function<void(control::Reply)>;

  CommandHandler(const Setup& setup, ManagedDevices& managed, const Scheduler& scheduler, AsyncStore& async_store)
      : setup_(setup), managed_(managed), scheduler_(scheduler), async_store_(async_store) {}

  // Throws std::invalid_argument, and then has changed nothing.
  void execute(const control::Command& command, const Answer& answer);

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
  ManagedDevices& managed_;
  const Scheduler& scheduler_;
  AsyncStore& async_store_;
};

}  // namespace gimpsd::service
