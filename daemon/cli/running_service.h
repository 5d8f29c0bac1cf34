// How a command finds the service: in the folder that --dir names, or else in the user's own and then the system's.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "daemon/cli/common.h"
#include "daemon/control/socket.h"
#include "daemon/store/state_folder.h"

namespace gimpsd::cli {

inline std::vector<std::filesystem::path> service_folders(const CommonOptions& common) {
  if (common.dir_given || common.dir == common.system_dir) return {common.dir};
  return {common.dir, common.system_dir};
}

// The folder in which the service has run, or will.
inline std::filesystem::path folder_of_service(const CommonOptions& common) {
  const std::vector<std::filesystem::path> folders = service_folders(common);
  const auto used = std::ranges::find_if(folders, store::has_database);
  if (used != folders.end()) return *used;
  // The package makes the system's folder, and its service may not have started yet.
  return !std::filesystem::exists(common.dir) && ::access(folders.back().c_str(), W_OK) == 0 ? folders.back()
                                                                                             : common.dir;
}

// The reply of the first service that runs, if any does.
inline std::optional<control::Reply> ask_service(const CommonOptions& common, const control::Command& command) {
  for (const std::filesystem::path& folder : service_folders(common)) {
    if (auto reply = control::ask(folder, command)) return reply;
  }
  return {};
}

// The text of a reply. The lack of one is thrown, and so is a refusal.
inline std::string text_of(const std::optional<control::Reply>& reply, const CommonOptions& common) {
  if (!reply) {
    std::string places;
    for (const auto& folder : service_folders(common)) places += (places.empty() ? "" : " or ") + folder.string();
    throw std::runtime_error("no service is running in " + places);
  }
  if (reply->outcome == control::Reply::Outcome::bad_input) throw std::invalid_argument(reply->text);
  if (reply->outcome == control::Reply::Outcome::failed) throw std::runtime_error(reply->text);
  return reply->text;
}

}  // namespace gimpsd::cli
