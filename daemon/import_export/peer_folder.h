// Reads the working folder of PRPLL, gpuowl, mfaktc or AutoPrimeNet, which often share one. Nothing here changes it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "daemon/job/kind.h"
#include "primenet/worktodo.h"

namespace gimpsd::import_export {

// The identity under which AutoPrimeNet has registered with PrimeNet.
struct Identity {
  std::string user;
  std::string computer;
  std::string guid;
  std::string hardware_guid;
};

inline constexpr const char* identity_name = "prime.ini";
std::string to_file(const Identity& identity);

struct WorkLine {
  std::string location;  // file:line
  primenet::Worktodo::Line line;
};

struct ResultLine {
  std::string location;
  std::string text;
  bool sent = false;
};

// The saves of one job, in the order in which to try them.
struct Saves {
  job::SaveFormat format = job::SaveFormat::prp;
  uint32_t exponent = 0;
  std::vector<std::filesystem::path> files;
};

struct PeerFolder {
  // Throws std::invalid_argument, naming the file, if one is past a limit or cannot be understood at all.
  explicit PeerFolder(std::filesystem::path folder);

  bool empty() const { return work.empty() && results.empty() && saves.empty() && proofs.empty() && !identity; }
  std::filesystem::path residue_folder(uint32_t p) const;

  std::filesystem::path path;
  std::optional<Identity> identity;
  std::string device;               // the selector that config.txt gives, if any
  std::filesystem::path elsewhere;  // gpuowl's -tmpDir, if any
  std::filesystem::path pool;       // where the program finds more work, if anywhere
  std::vector<WorkLine> work;       // without comments and sections
  std::vector<ResultLine> results;
  std::vector<Saves> saves;
  std::vector<std::filesystem::path> proofs;
};

// The iteration in the name of a save or a proof residue; none for any other name.
std::optional<uint64_t> iteration_of(const std::filesystem::path& file);

// The regular files in a folder, by name. A folder that does not exist has none.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

}  // namespace gimpsd::import_export
