// When one kind of contact with the server may be tried again. After a failure all of it waits. A subject that keeps
// failing, such as one result, then also steps aside for a while, so that it holds up no other.
#pragma once

#include <map>
#include <random>
#include <string>

#include "daemon/service/common/clock.h"
#include "daemon/service/common/setup.h"

namespace gimpsd::service {

class Retries {
 public:
  Retries(const Setup& setup, Clock clock);

  // Starts a search for a subject. False while all must wait.
  bool open();
  bool due(const std::string& subject);
  // Something is waiting to be tried again, going by the last search.
  bool pending() const { return pending_; }

  Seconds failed(const std::string& subject, std::chrono::seconds retry_after = {});  // returns the wait
  void succeeded(const std::string& subject);
  unsigned failures(const std::string& subject) const;

  // This is no failure, and nobody waits for its end.
  void put_off(const std::string& subject, Seconds wait);
  void resume_all_that_is_put_off();

  // A failure that concerns only its subject, and whose wait is the longest at once. From the third, nobody waits for
  // its end either.
  Seconds failed_for_long(const std::string& subject);

 private:
  struct Wait {
    unsigned failures = 0;
    Time until;
    bool awaited = false;
  };
  double jitter() { return std::uniform_real_distribution()(random_); }

  const Setup& setup_;
  Clock clock_;
  std::minstd_rand random_;
  Wait all_;
  std::map<std::string, Wait> subjects_;
  bool pending_ = false;
};

}  // namespace gimpsd::service
