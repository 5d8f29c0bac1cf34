// Runs a long GMP computation in the background while the device goes on working. A GCD or a Jacobi symbol takes a
// minute at full size and cannot be interrupted. So its thread is detached, and a stopped job need not wait for it.
#pragma once

#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "engine/work/common/pacer.h"

namespace gimpsd {

// The task may outlive its caller, so it must own everything that it uses.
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

// Waits for the answer. Throws Stopped if the pacer is asked to stop meanwhile.
template <typename Answer>
Answer await(std::future<Answer> answer, Pacer& pacer) {
  while (!is_ready(answer, std::chrono::seconds(1))) pacer.idle();
  return answer.get();
}

}  // namespace gimpsd
