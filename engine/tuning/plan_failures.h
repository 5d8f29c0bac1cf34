// The plans that have recently failed a self-test on one device.
//
// One failure may be a passing error of the card, so the plan gets a second try. After two it is avoided for a day.
// Nothing is stored, so a new process tries every plan afresh.
#pragma once

#include <ctime>
#include <map>
#include <mutex>
#include <string>

#include "engine/device.h"

namespace gimpsd::tuning {

// Threads may call at once.
class PlanFailures {
 public:
  // Returns false if the plan is being avoided already, since trying again would then change nothing.
  bool add(const std::string& plan, const std::string& why, std::time_t date);
  Avoided avoided(std::time_t date);
  void clear();

 private:
  struct Record {
    unsigned count = 0;
    std::string why;
    std::time_t date = 0;
  };
  void forget_old(std::time_t date);

  std::mutex mutex_;
  std::map<std::string, Record> records_;
};

}  // namespace gimpsd::tuning
