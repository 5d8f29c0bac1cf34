#include "daemon/devices/crash_mark.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace gimpsd {
namespace {

thread_local const char* file_to_leave = nullptr;
std::array<struct sigaction, NSIG> earlier_handlers;

void leave_file() {
  if (file_to_leave != nullptr) ::close(::creat(file_to_leave, 0644));
}

// A faulting instruction runs again on return, and then meets the earlier handler. A signal that was sent does not.
void on_fatal_signal(int signal, siginfo_t* info, void* /*context*/) {
  leave_file();
  ::sigaction(signal, &earlier_handlers[static_cast<size_t>(signal)], nullptr);
  if (info->si_code <= 0) ::raise(signal);
}

void handle_fatal_signals() {
  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGABRT, SIGBUS, SIGILL, SIGSEGV})
    ::sigaction(signal, &action, &earlier_handlers[static_cast<size_t>(signal)]);
}

// exit() first destroys the thread-local objects of the thread that calls it. It must not go on to the static objects,
// which other threads are using, nor end with a code that tells systemd not to restart the service.
struct AtExit {
  ~AtExit() {
    if (file_to_leave == nullptr) return;
    leave_file();
    std::_Exit(EXIT_FAILURE);
  }
};

}  // namespace

CrashMark::CrashMark(std::filesystem::path file) : file_(std::move(file)) {
  static std::once_flag handled;
  std::call_once(handled, handle_fatal_signals);
  thread_local const AtExit at_exit;
  file_to_leave = file_.c_str();
}

CrashMark::~CrashMark() { file_to_leave = nullptr; }

}  // namespace gimpsd
