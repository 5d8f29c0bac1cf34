// Reads and edits worktodo.txt while others change it. The user may save it at any moment without a lock, and programs
// such as AutoPrimeNet take the lock in lock_file.h.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/store/replaced_file.h"
#include "primenet/worktodo.h"

namespace gimpsd::store {

// This and the methods below throw primenet::BadWorktodo, which names the file, or std::filesystem::filesystem_error.
primenet::Worktodo read_worktodo(const std::filesystem::path& file);

class WorktodoFile {
 public:
  explicit WorktodoFile(std::filesystem::path path) : path_(std::move(path)) {}

  // Returns the same pointer for as long as the content is the same, and null if there is no file.
  std::shared_ptr<const primenet::Worktodo> read();

  // `change` says whether it changed anything. It is called again if the user saves meanwhile.
  // This and take_in() also throw FileLocked.
  void edit(const std::function<bool(primenet::Worktodo&)>& change);

  // Merges another file, if it exists, and removes it. `before_saving` is shown the lines that are new.
  using Preview = std::function<void(const std::vector<primenet::Worktodo::Line>&)>;
  void take_in(WorktodoFile& additions, const Preview& before_saving);

 private:
  // Changes whenever the file does; all zero if there is none.
  struct Stamp {
    uint64_t inode = 0;
    int64_t bytes = 0;
    int64_t nanoseconds = 0;
    bool operator==(const Stamp&) const = default;
  };
  Stamp stamp() const;
  Stamp wait_until_stable() const;
  std::string content() const;
  bool has_only_grown() const;
  void load();
  void parse(std::string bytes);
  void pass_on_late_lines();

  std::filesystem::path path_;
  std::optional<Stamp> seen_;
  std::shared_ptr<const primenet::Worktodo> document_;
  std::string bytes_;  // of the document, as in the file
  std::string encoding_ = "UTF-8";
  std::string refusal_;  // why the file, as last seen, could not be parsed
  std::vector<ReplacedFile> replaced_;
};

}  // namespace gimpsd::store
