// Stores the timings of plans on disk, in one file for each card and FFT length. The folder may be deleted at any time.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "engine/tuning/tuner.h"

namespace gimpsd::tuning {

class TimingFiles final : public Memory {
 public:
  explicit TimingFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Timings load(const std::string& key) override;
  void store(const std::string& key, const Timings& timings) override;

 private:
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, Timings> unsaved_;  // kept in memory, so that a full disk does not make every job search
  std::set<std::string> complained_of_;     // keys of the unreadable files that have been logged
};

}  // namespace gimpsd::tuning
