#include "daemon/devices/program_cache.h"

#include "daemon/common/log.h"
#include "daemon/common/sealed_file.h"
#include "daemon/devices/crash_mark.h"

namespace gimpsd {

constexpr Format program_format{"program", 1};

std::optional<std::string> DiskProgramCache::load(const std::string& key) {
  try {
    return read_sealed(folder_ / key, program_format);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void DiskProgramCache::store(const std::string& key, std::string_view program) {
  try {
    write_sealed(folder_ / key, program_format, {program});
  } catch (const std::filesystem::filesystem_error& error) {
    log::warning("the kernels will be compiled again at the next start: {}", error.what());
  }
}

void DiskProgramCache::run_compiler(const std::string& key, const std::function<void()>& compile) {
  namespace fs = std::filesystem;
  const fs::path mark = folder_ / (key + ".crashed");
  std::error_code absent, ignored;
  const auto crashed_at = fs::last_write_time(mark, absent);
  if (!absent && fs::file_time_type::clock::now() - crashed_at < std::chrono::weeks(1))
    throw DeviceError("the driver's compiler has crashed on these kernels within the last week");
  fs::remove(mark, ignored);
  fs::create_directories(folder_, ignored);
  const CrashMark if_it_crashes(mark);
  compile();
}

}  // namespace gimpsd
