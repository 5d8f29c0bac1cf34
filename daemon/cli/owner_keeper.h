// Lets root run commands on another user's state folder. That user's service could not open the files that root creates
// there, so the destructor of OwnerKeeper transfers gimpsd's root-owned files to the owner of the folder.
#pragma once

#include <filesystem>
#include <utility>

namespace gimpsd::cli {

class OwnerKeeper {
 public:
  explicit OwnerKeeper(std::filesystem::path state) : state_(std::move(state)) {}
  OwnerKeeper(const OwnerKeeper&) = delete;
  OwnerKeeper& operator=(const OwnerKeeper&) = delete;
  ~OwnerKeeper();

 private:
  std::filesystem::path state_;
};

}  // namespace gimpsd::cli
