// Notices a card whose driver has come up since the service started.
//
// An OpenCL driver looks for its cards only once in a process. So this asks a new process, `gimpsd devices --device X`,
// about each awaited card, at intervals that grow. The service must execute itself again to use the card.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "daemon/common/retry_policy.h"
#include "daemon/net/http.h"
#include "daemon/service/common/clock.h"

namespace gimpsd::service {

// It lives on the event loop.
class LateCards {
 public:
  using Awaited = std::function<std::vector<std::string>()>;  // returns selectors

  LateCards(boost::asio::io_context& loop, Awaited awaited, std::function<void(const std::string& selector)> on_found);

  void tick(Time now, const RetryPolicy& policy);

 private:
  void ask_from(size_t index);

  boost::asio::io_context& loop_;
  Awaited awaited_;
  std::function<void(const std::string&)> on_found_;
  std::vector<std::string> selectors_;
  bool asking_ = false;
  unsigned rounds_ = 0;  // since the selectors changed
  Time next_look_;
  Time next_round_;
};

}  // namespace gimpsd::service
