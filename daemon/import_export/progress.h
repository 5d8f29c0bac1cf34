// Converts a job's progress between our checkpoints and the save files of other programs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "daemon/common/log.h"
#include "daemon/import_export/import_export.h"
#include "daemon/job/checkpoint_files.h"
#include "daemon/job/folder.h"
#include "daemon/job/notice_log.h"
#include "daemon/job/residue_files.h"
#include "primenet/assignment.h"

namespace gimpsd::import_export {

// Imports the first save that passes its checks, unless our job is already as far. Returns false if none passes.
bool import_progress(const LocalState& local, const primenet::Assignment& line, const PeerFolder& peer,
                     const Saves& saves);

// Writes the latest sound checkpoint of the line's test, if any, into a working folder of PRPLL.
void export_progress(const LocalState& local, const primenet::Assignment& line, const std::filesystem::path& folder);

// Our files of one job, locked so that no other process runs it meanwhile.
template <typename State>
struct JobFiles {
  JobFiles(const LocalState& local, const primenet::Assignment& step)
      : paths(step, local.folder.folders()),
        checkpoints(paths.folder, step.exponent),
        residues(paths, step.exponent, job::log_all) {}

  // Returns the latest intact checkpoint at or before the iteration, whether it is verified or not.
  std::optional<State> latest(uint64_t at_most = UINT64_MAX) const {
    std::optional<State> verified = checkpoints.load(true, at_most, job::log_all);
    std::optional<State> other = checkpoints.load(false, at_most, job::log_all);
    return other && (!verified || other->position() > verified->position()) ? other : verified;
  }

  job::Paths paths;
  job::FolderLock lock{paths.folder};
  job::CheckpointFilesOf<State> checkpoints;
  job::ResidueFiles residues;
};

}  // namespace gimpsd::import_export
