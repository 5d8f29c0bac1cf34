// A job's progress, between our checkpoints and the saves of other programs.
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

// Takes the first of the saves that passes its checks, unless the line's job is as far already. False if none passes.
bool import_progress(const LocalState& local, const primenet::Assignment& line, const PeerFolder& peer,
                     const Saves& saves);

// Writes the latest sound checkpoint of the line's test, if any, into a working folder of PRPLL.
void export_progress(const LocalState& local, const primenet::Assignment& line, const std::filesystem::path& folder);

// Our files of one job, held against any other runner.
template <typename State>
struct JobFiles {
  JobFiles(const LocalState& local, const primenet::Assignment& step)
      : paths(step, local.folder.folders()),
        checkpoints(paths.folder, step.exponent),
        residues(paths, step.exponent, job::log_all) {}

  // Of the intact checkpoints, checked or not, at or before the iteration.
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
