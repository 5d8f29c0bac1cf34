#include "daemon/devices/program_cache.h"

#include "daemon/common/log.h"
#include "daemon/common/sealed_file.h"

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

}  // namespace gimpsd
