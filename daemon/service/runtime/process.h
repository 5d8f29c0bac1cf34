// The service as a Unix process: its signals, its service manager and its end.
#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace gimpsd::service {

// Gives SIGTERM, SIGINT and SIGHUP to a thread of their own, which no driver and no busy loop can hold up. It must come
// before any other thread, so that they all inherit the blocked signals and a driver's handlers never see one.
// The process ends within ten seconds of a SIGTERM or SIGINT, and at once at a SIGINT over a second later or if nobody
// listens.
void take_signals();

// Listens while it exists. Both are called on the signals' thread.
class SignalListener {
 public:
  SignalListener(std::function<void()> on_stop, std::function<void()> on_reload);
  SignalListener(const SignalListener&) = delete;
  SignalListener& operator=(const SignalListener&) = delete;
  ~SignalListener();
};

// What systemd is told. Without it, these do nothing.
class ServiceManager {
 public:
  ServiceManager();
  void ready() const;
  void reloading() const;
  void stopping() const;
  void status(const std::string& line);
  void alive();  // as often as convenient

 private:
  std::chrono::microseconds watchdog_{0};
  std::chrono::steady_clock::time_point next_sign_of_life_;
  std::string status_;
};

// Has exit() skip the destructors of statics, a driver's among them, which could wait for a thread that has hung.
void exit_without_cleanup();

// Replaces the process with a fresh one of the same command line and id. Throws std::system_error if it cannot.
[[noreturn]] void execute_again();

}  // namespace gimpsd::service
