// Divides the disk space for proof residues among the running PRP tests. A test fills its share over hours or days, so
// the whole share is reserved when it starts. Going by free space alone would promise the same bytes to every device.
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

  // The most bytes that all jobs may hold together. It is the free space plus what they hold already, less the limits
  // in the settings. That sum does not change as they write, so the survey need not be fresh.
  uint64_t capacity(const store::Survey& survey) const;

  // Returns the highest proof power up to `wanted` that fits, or 0 if none does. `sharers` is the number of jobs that
  // are expected to run at once. Each gets an equal share at most, so that the first to start leaves room for the rest.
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
