// Turns SIGINT and SIGTERM into a stop request, by blocking them and waiting for them on a thread. Construct
// StopSignals before any other thread starts, so that all threads inherit the signal mask. Then no handler that a GPU
// driver installs can receive these signals either.
#pragma once

#include <pthread.h>

#include <csignal>
#include <stop_token>
#include <thread>

namespace gimpsd::cli {

class StopSignals {
 public:
  StopSignals() {
    // If the reader of the log exits, SIGPIPE would kill the process before it could save its work.
    std::signal(SIGPIPE, SIG_IGN);
    ::sigemptyset(&signals_);
    ::sigaddset(&signals_, SIGINT);
    ::sigaddset(&signals_, SIGTERM);
    ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    waiter_ = std::jthread([this] {
      int signal = 0;
      ::sigwait(&signals_, &signal);
      stop_.request_stop();
    });
  }
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals() { ::pthread_kill(waiter_.native_handle(), SIGINT); }

  std::stop_token token() const { return stop_.get_token(); }

 private:
  sigset_t signals_{};
  std::stop_source stop_;
  std::jthread waiter_;
};

}  // namespace gimpsd::cli
