// A GCD or a Jacobi symbol takes GMP a minute at full size, and cannot be interrupted. So each has a thread that nobody
// joins: the device goes on meanwhile, and a job that is stopped leaves the thread behind.
#pragma once

#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "engine/work/common/pacer.h"

namespace gimpsd {

// The task must own all that it uses.
template <typename Task>
auto on_host(Task task) {
  std::packaged_task<decltype(task())()> packaged(std::move(task));
  auto answer = packaged.get_future();
  std::thread(std::move(packaged)).detach();
  return answer;
}

template <typename Answer>
bool is_ready(const std::future<Answer>& answer, std::chrono::milliseconds within = {}) {
  return answer.wait_for(within) == std::future_status::ready;
}

// Throws Stopped on request.
template <typename Answer>
Answer await(std::future<Answer> answer, Pacer& pacer) {
  while (!is_ready(answer, std::chrono::seconds(1))) pacer.idle();
  return answer.get();
}

}  // namespace gimpsd
