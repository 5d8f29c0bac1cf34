// A store with its database and its folder on a real disk, and a result to put in it.
#pragma once

#include <string>

#include "daemon/common/files.h"
#include "daemon/store/state_folder.h"
#include "daemon/store/store.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace gimpsd::store {

inline const std::string aid = "7C41E09B5A2D4F86B3190DE57A6C28F4";
inline const primenet::Assignment work{9973, primenet::Prp{}};
inline const primenet::Result result{9973, primenet::PrpResult{false, "36ea61ae9ebcde07", "", {{5, "3a91"}}}};

struct OnDisk {
  explicit OnDisk(const config::Settings& settings = {}) : folder(scratch.path(), settings) {}
  Snapshot take_snapshot() { return store.take_snapshot(Store::Depth::survey); }

  // Saves worktodo.txt as the user would, and returns what the store makes of it.
  std::string save(const std::string& text) {
    replace_file(scratch / "worktodo.txt", text);
    take_snapshot();
    return read_file(scratch / "worktodo.txt");
  }

  Scratch scratch;
  StateFolder folder;
  Database database{scratch / "gimpsd.db"};
  Store store{database, folder};
};

}  // namespace gimpsd::store
