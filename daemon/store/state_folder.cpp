#include "daemon/store/state_folder.h"

#include <fmt/core.h>
#include <sys/file.h>

#include <set>

#include "daemon/files.h"
#include "daemon/job/name.h"

namespace gimpsd::store {
namespace fs = std::filesystem;

void make_state_folder(const fs::path& path) {
  if (fs::create_directories(path)) fs::permissions(path, fs::perms::owner_all);
}

fs::path proof_in(const fs::path& folder, const ResultRecord& record) {
  return job::proof_file(folder, record.result.exponent, record.proof()->power, known_factors(record.assignment));
}

fs::path proof_path(const fs::path& state, const ResultRecord& record) { return proof_in(state / "proofs", record); }

StateFolder::StateFolder(const fs::path& path, const config::Settings& settings)
    : folders_{path, settings.storage.residue_dir},
      archive_(settings.proof.archive_dir),
      worktodo_(path / worktodo_name) {
  make_state_folder(path);
  lock();
  for (const char* name : addition_names) additions_.emplace_back(path / name);
  for (const fs::path& draft : fs::directory_iterator(path)) {  // left by a crash in replace_file
    if (draft.extension() == ".new" && draft.stem().stem() == worktodo_name) fs::remove(draft);
  }
}

void StateFolder::lock() {
  const fs::path file = folders_.state / "gimpsd.lock";
  lock_.reset(std::fopen(file.c_str(), "ae"));
  if (lock_ && ::flock(::fileno(lock_.get()), LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK) throw FolderInUse(fmt::format("another gimpsd is running in {}", folders_.state.string()));
  throw fs::filesystem_error("cannot lock", file, std::error_code(errno, std::generic_category()));
}

void StateFolder::merge_additions() {
  for (WorktodoFile& additions : additions_) worktodo_.take_in(additions);
}

Survey StateFolder::survey(const primenet::Worktodo& worktodo) {
  Survey survey{.free_bytes = job::free_bytes(folders_)};
  std::error_code absent;
  std::set<std::string> names;
  for (const fs::path& folder : fs::directory_iterator(folders_.state / "work", absent))
    names.insert(folder.filename());
  for (const auto& line : worktodo.lines()) {
    if (line.kind != primenet::Worktodo::Line::Kind::runnable) continue;
    const primenet::Assignment& assignment = *line.assignment;
    if (const std::string name = job::name(assignment); names.erase(name) > 0) {
      survey.jobs[name] = {job::saved_fraction(assignment, folders_), job::residue_bytes(assignment, folders_),
                           primenet::is_cert(assignment) && job::has_cert_start(assignment, folders_)};
    }
  }
  return survey;
}

void StateFolder::save_cert_start(const primenet::Assignment& cert, std::string_view bytes) {
  job::store_cert_start(cert, folders_, bytes);
}

bool StateFolder::remove_residues(const primenet::Assignment& assignment) {
  const job::Paths paths(assignment, folders_);
  if (!fs::exists(paths.folder)) return true;
  try {
    const job::FolderLock job_lock(paths.folder);
    if (paths.residues != paths.folder) fs::remove_all(paths.residues);
    for (const fs::path& file : fs::directory_iterator(paths.folder)) {
      if (file.extension() == ".residue") fs::remove(file);
    }
    return true;
  } catch (const job::InUse&) {
    return false;
  }
}

void StateFolder::append_result(const ResultRecord& record) {
  const fs::path file = folders_.state / results_name;
  const std::string present = fs::exists(file) ? read_file(file) : "";
  const std::string line = record.line + "\n";
  if (present.find(line) != std::string::npos) return append_file(file, "");  // It may not have been synced.
  // An append that was cut short is completed. Anything else that lacks its line end gets one.
  const std::string_view unended = std::string_view(present).substr(present.rfind('\n') + 1);
  append_file(file, line.starts_with(unended) ? line.substr(unended.size()) : "\n" + line);
}

void StateFolder::retire_job(const ResultRecord& record) {
  if (record.is_prime()) {
    const std::string name = job::name(record.assignment);
    const fs::path from = folders_.state / "work" / name;
    const fs::path to = folders_.state / "primes" / name;
    if (!fs::exists(from)) return;
    if (!fs::exists(to)) return move_file(from, to);
  }
  job::remove_files(record.assignment, folders_);
}

void StateFolder::retire_proof(const ResultRecord& record) {
  const fs::path proof = proof_path(folders_.state, record);
  if (!fs::exists(proof)) return;
  if (!archive_.empty()) {
    const fs::path copy = proof_in(folders_.state / archive_, record);
    if (fs::exists(copy) && fs::equivalent(copy, proof)) return;
    replace_file(copy, read_file(proof));  // The archive may be on another disk.
  }
  if (!record.is_prime()) fs::remove(proof);
}

}  // namespace gimpsd::store
