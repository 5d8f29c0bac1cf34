// The default folders for state and caches: those that systemd provides for a service, or else the XDG ones.
#pragma once

#include <filesystem>
#include <string>

namespace gimpsd {

std::string environment(const char* variable);  // empty if it is not set

std::filesystem::path default_state_folder();
std::filesystem::path cache_folder();

// A new, empty and private folder, which the caller removes.
std::filesystem::path make_temporary_folder();

}  // namespace gimpsd
