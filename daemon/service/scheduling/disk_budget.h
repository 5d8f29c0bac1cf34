// Shares the disk among the running tests. A test fills its share over hours or days, so the share is counted in full
// from its start: free space alone would promise the same bytes to every device.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "config/settings.h"
#include "daemon/store/folder.h"

namespace gimpsd::service {

class DiskBudget {
 public:
  explicit DiskBudget(const config::Settings& settings) : storage_(settings.storage) {}

  // The most that all jobs may hold together. It stays the same while they write, so an old survey will do.
  uint64_t capacity(const store::Survey& survey) const;

  // The highest power up to `wanted` that fits; 0 if none does. `sharers` jobs are expected to run at once, and the
  // first to start does not take the others' room.
  unsigned power_that_fits(const std::string& job, uint32_t exponent, unsigned wanted, const store::Survey& survey,
                           size_t sharers) const;
  // Whether that power fits if the test takes all that the others leave, and not just its share.
  bool fits(const std::string& job, uint32_t exponent, unsigned power, const store::Survey& survey) const {
    return power_that_fits(job, exponent, power, survey, 1) == power;
  }
  void reserve(const std::string& job, uint32_t exponent, unsigned power);
  void release(const std::string& job) { reserved_.erase(job); }

 private:
  const config::StorageSettings& storage_;
  std::map<std::string, uint64_t> reserved_;
};

}  // namespace gimpsd::service
