// What root writes in another user's state folder would be closed to that user's service. When this ends, gimpsd's
// files there that root owns are given to the folder's owner.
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
