// The service as a Unix process: signal handling, notifications to systemd, and exiting or restarting.
#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace gimpsd::service {

// Handles SIGTERM, SIGINT and SIGHUP on a dedicated thread, which no driver and no busy loop can block. Call this
// before starting any other thread, so that all threads inherit the blocked signals and a driver's handlers never see
// one.
//
// The process ends within ten seconds of a SIGTERM or SIGINT. It ends at once if there is no SignalListener, or if
// another SIGINT comes more than a second later.
void take_signals();

// Receives the signals for as long as it exists. Both callbacks run on the signal thread.
class SignalListener {
 public:
  SignalListener(std::function<void()> on_stop, std::function<void()> on_reload);
  SignalListener(const SignalListener&) = delete;
  SignalListener& operator=(const SignalListener&) = delete;
  ~SignalListener();
};

// Sends notifications to systemd. If the process does not run under systemd, these do nothing.
class ServiceManager {
 public:
  ServiceManager();
  void ready() const;
  void reloading() const;
  void stopping() const;
  void status(const std::string& line);
  void alive();  // feeds the watchdog, and may be called at any rate

 private:
  std::chrono::microseconds watchdog_{0};
  std::chrono::steady_clock::time_point next_sign_of_life_;
  std::string status_;
};

// Makes exit() skip the destructors of statics. A driver's destructors could wait for a thread that has hung.
void exit_without_cleanup();

// Replaces the process with a fresh one of the same command line and id. Throws std::system_error if it cannot.
[[noreturn]] void execute_again();

}  // namespace gimpsd::service
