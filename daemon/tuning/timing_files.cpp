#include "daemon/tuning/timing_files.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <string_view>

#include "daemon/common/log.h"
#include "daemon/common/sealed_file.h"

namespace gimpsd::tuning {
namespace {

constexpr Format timings_format{"timings", 2};
constexpr std::array<std::string_view, 4> verdicts{"right", "wrong", "failed", "crashed"};

Timings read(const std::filesystem::path& path) {
  const auto damaged = [&] { return std::runtime_error(path.string() + " is damaged"); };
  const std::optional<Sealed> file = read_sealed_up_to(path, timings_format);
  if (!file) throw damaged();
  Timings timings;
  for (std::istringstream lines(file->content); !(lines >> std::ws).eof();) {
    Timing& timing = timings.emplace_back();
    std::string verdict;
    lines >> timing.plan >> timing.jobs >> verdict >> timing.seconds >> timing.noise;
    if (file->version >= 2) lines >> timing.copies >> timing.date;
    const auto* const named = std::ranges::find(verdicts, verdict);
    if (!lines || named == verdicts.end()) throw damaged();
    timing.verdict = static_cast<Timing::Verdict>(named - verdicts.begin());
  }
  return timings;
}

void write(const std::filesystem::path& path, const Timings& timings) {
  std::string text;
  for (const Timing& timing : timings) {
    text += fmt::format("{} {} {} {} {} {} {}\n", timing.plan, timing.jobs,
                        verdicts.at(static_cast<size_t>(timing.verdict)), timing.seconds, timing.noise, timing.copies,
                        timing.date);
  }
  write_sealed(path, timings_format, {text});
}

}  // namespace

Timings TimingFiles::load(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (unsaved_.contains(key)) return unsaved_[key];
  try {
    if (exists(folder_ / key)) return read(folder_ / key);
  } catch (const std::runtime_error& error) {
    if (complained_of_.insert(key).second) log::warning("plans will be timed again: {}", error.what());
  }
  return {};
}

void TimingFiles::store(const std::string& key, const Timings& timings) {
  const std::scoped_lock lock(mutex_);
  try {
    write(folder_ / key, timings);
    unsaved_.erase(key);
  } catch (const std::filesystem::filesystem_error& error) {
    if (unsaved_.insert_or_assign(key, timings).second) {
      log::warning("plans will be timed again at the next start: {}", error.what());
    }
  }
}

}  // namespace gimpsd::tuning
