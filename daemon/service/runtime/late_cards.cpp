#include "daemon/service/runtime/late_cards.h"

#include <utility>

#include "daemon/alerts/child.h"

namespace gimpsd::service {

LateCards::LateCards(boost::asio::io_context& loop, Awaited awaited, std::function<void(const std::string&)> on_found)
    : loop_(loop), awaited_(std::move(awaited)), on_found_(std::move(on_found)) {}

void LateCards::tick(Time now, const RetryPolicy& policy) {
  if (!awaited_ || asking_ || now < next_look_) return;
  next_look_ = now + policy.first_wait();
  if (std::vector<std::string> selectors = awaited_(); selectors != selectors_) {
    selectors_ = std::move(selectors);
    rounds_ = 0;
  } else if (now >= next_round_) {
    ask_from(0);
  } else {
    return;
  }
  next_round_ = now + policy.after_failures(++rounds_);
}

void LateCards::ask_from(size_t index) {
  asking_ = index < selectors_.size();
  if (!asking_) return;
  const std::string& selector = selectors_[index];
  alerts::run_child(loop_,
                    {.arguments = {"/proc/self/exe", "devices", "--device=" + selector}, .discards_output = true},
                    std::chrono::minutes(5), [this, index](const std::string& failure) {
                      if (!failure.empty()) return ask_from(index + 1);
                      asking_ = false;
                      on_found_(selectors_[index]);
                    });
}

}  // namespace gimpsd::service
