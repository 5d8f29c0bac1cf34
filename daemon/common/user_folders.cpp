#include "daemon/common/user_folders.h"

#include <cerrno>
#include <cstdlib>

namespace gimpsd {
namespace fs = std::filesystem;
namespace {

fs::path folder(const char* systemd_variable, const char* xdg_variable, const char* within_home) {
  if (fs::path given = environment(systemd_variable); !given.empty()) return given;
  const fs::path xdg = environment(xdg_variable);
  return (xdg.empty() ? fs::path(environment("HOME")) / within_home : xdg) / "gimpsd";
}

}  // namespace

std::string environment(const char* variable) {
  const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): no thread changes it.
  return value != nullptr ? value : "";
}

fs::path default_state_folder() { return folder("STATE_DIRECTORY", "XDG_STATE_HOME", ".local/state"); }

fs::path cache_folder() { return folder("CACHE_DIRECTORY", "XDG_CACHE_HOME", ".cache"); }

fs::path make_temporary_folder() {
  std::string name = fs::temp_directory_path() / "gimpsd-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw fs::filesystem_error("cannot create", name, std::error_code(errno, std::generic_category()));
  }
  return name;
}

}  // namespace gimpsd
