// Moves work between a state folder and the folders of other GIMPS programs. In both directions the source is only
// read, and the side with more progress wins. A line of work is written after its files, so an interrupted run can
// simply be repeated.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/settings.h"
#include "daemon/devices/devices.h"
#include "daemon/import_export/peer_folder.h"
#include "daemon/store/database.h"
#include "daemon/store/state_folder.h"
#include "engine/work/common/engine_supervisor.h"

namespace gimpsd::import_export {

// What became of an item: it was carried over, the other side had it already, or it stays behind.
enum class Disposition { carried, present, left };

// gimpsd's side of an import or export. The devices are opened only when they are needed.
struct LocalState {
  store::StateFolder& folder;
  store::Database& database;
  const config::Settings& settings;
  std::filesystem::path settings_file;
  std::function<Devices()> devices;  // those that the service would use
  std::function<std::unique_ptr<EngineSupervisor>(uint32_t exponent)> supervisor;
  std::function<void(Disposition, const std::string&)> report;
};

void import_folders(const LocalState& local, const std::vector<PeerFolder>& peers);
void export_folder(const LocalState& local, const std::filesystem::path& folder);

}  // namespace gimpsd::import_export
