// The state folder on disk, held by one process at a time.
#pragma once

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>

#include "config/settings.h"
#include "daemon/job/folder.h"
#include "daemon/store/folder.h"
#include "daemon/store/worktodo_file.h"

namespace gimpsd::store {

inline constexpr const char* database_name = "gimpsd.db";
inline constexpr const char* results_name = "results.json.txt";
inline constexpr const char* worktodo_name = "worktodo.txt";
inline constexpr std::array addition_names{"worktodo.add", "worktodo.add.txt"};

struct FolderInUse : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Only its owner may enter a folder that this makes, since it holds credentials.
void make_state_folder(const std::filesystem::path& path);

// The file of the result's proof in any folder of proofs, and in the state folder's own.
std::filesystem::path proof_in(const std::filesystem::path& folder, const ResultRecord& record);
std::filesystem::path proof_path(const std::filesystem::path& state, const ResultRecord& record);

class StateFolder final : public Folder {
 public:
  // Makes the folder if need be and locks it, or throws FolderInUse. The lock ends with the process, however that ends.
  StateFolder(const std::filesystem::path& path, const config::Settings& settings);

  const job::Folders& folders() const { return folders_; }

  std::shared_ptr<const primenet::Worktodo> worktodo() override { return worktodo_.read(); }
  void edit_worktodo(const std::function<bool(primenet::Worktodo&)>& change) override { worktodo_.edit(change); }
  void merge_additions() override;
  Survey survey(const primenet::Worktodo& worktodo) override;
  void save_cert_start(const primenet::Assignment& cert, std::string_view bytes) override;
  bool remove_residues(const primenet::Assignment& assignment) override;
  void append_result(const ResultRecord& record) override;
  void retire_job(const ResultRecord& record) override;
  void retire_proof(const ResultRecord& record) override;

 private:
  void lock();

  job::Folders folders_;
  std::filesystem::path archive_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
  WorktodoFile worktodo_;
  std::vector<WorktodoFile> additions_;
};

}  // namespace gimpsd::store
