#include "daemon/job/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "daemon/common/log.h"
#include "daemon/common/sealed_file.h"
#include "daemon/job/checkpoint_files.h"
#include "daemon/job/cost.h"
#include "daemon/job/name.h"
#include "daemon/job/residue_files.h"
#include "daemon/job/trial_factoring.h"
#include "engine/math/fingerprint.h"
#include "engine/math/numbers.h"
#include "primenet/steps.h"

namespace gimpsd::job {
namespace fs = std::filesystem;
using primenet::Assignment;
namespace {

constexpr Format cert_start_format{"cert-start", 2};

fs::path cert_start_path(const Assignment& assignment, const Folders& folders) {
  return Paths(assignment, folders).folder / "start";
}

// Nothing if it is absent or damaged. Version 1 has no fingerprint before the value.
std::optional<mpz_class> stored_cert_start(const fs::path& path, uint32_t p) {
  const std::optional<Sealed> sealed = read_sealed_up_to(path, cert_start_format);
  if (!sealed || sealed->content.size() < byte_size(p)) return std::nullopt;
  const std::string_view content = sealed->content;
  const size_t line_size = content.size() - byte_size(p);
  mpz_class start = reduced(from_bytes(content.substr(line_size)), p);
  if (sealed->version > 1 && content.substr(0, line_size) != fmt::format("{}\n", fingerprint_of(start))) return {};
  return start;
}

}  // namespace

Paths::Paths(const Assignment& assignment, const Folders& folders)
    : folder(folders.state / "work" / name(assignment)),
      stage_2(folder / "stage-2"),
      residues(folders.residues.empty() ? folder : folders.state / folders.residues / name(assignment)),
      proofs(folders.state / "proofs") {}

FolderLock::FolderLock(const fs::path& folder) {
  fs::create_directories(folder);
  descriptor_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) throw fs::filesystem_error("cannot open", folder, {errno, std::generic_category()});
  // A file system that cannot lock at all is no reason to refuse work.
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(descriptor_);
    throw InUse(fmt::format("another gimpsd is running the job in {}", folder.string()));
  }
}

FolderLock::~FolderLock() { ::close(descriptor_); }

void remove_partial_files(const Paths& paths) {
  std::error_code ignored;
  for (const fs::path& folder : {paths.folder, paths.stage_2, paths.residues}) {
    for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
      if (file.extension() == ".new") fs::remove(file, ignored);
    }
  }
}

void remove_files(const Assignment& assignment, const Folders& folders) {
  const Paths paths(assignment, folders);
  try {
    if (!fs::exists(paths.folder) && !fs::exists(paths.residues)) return;
    const FolderLock lock(paths.folder);
    if (fs::exists(paths.residues)) fs::remove_all(paths.residues);
    fs::remove_all(paths.folder);
  } catch (const std::runtime_error& error) {
    log::warning("the files of the {} stay: {}", describe(assignment), error.what());
  }
}

double saved_fraction(const Assignment& assignment, const Folders& folders) {
  const fs::path folder = Paths(assignment, folders).folder;
  try {
    if (kind_of(assignment) == primenet::WorkKind::trial_factoring) {
      return trial_factoring_fraction(folder, assignment.exponent, bit_range(assignment));
    }
    uint64_t latest = 0;
    for (const bool verified : {true, false}) {
      for (const uint64_t iteration : CheckpointNames(folder).iterations(verified))
        latest = std::max(latest, iteration);
    }
    return std::min(static_cast<double>(latest) / effort(assignment).squarings, 1.0);
  } catch (const fs::filesystem_error&) {
    return 0;
  }
}

void store_cert_start(const Assignment& assignment, const Folders& folders, std::string_view bytes) {
  const uint32_t p = assignment.exponent;
  const mpz_class start = reduced(from_bytes(bytes), p);
  if (bytes.size() != byte_size(p) || start == 0) {
    throw std::invalid_argument(fmt::format("a start value for M{} has {} bytes and is not zero", p, byte_size(p)));
  }
  const fs::path path = cert_start_path(assignment, folders);
  if (stored_cert_start(path, p) == start) return;
  remove_files(assignment, folders);  // Any checkpoints may come from another value.
  write_sealed(path, cert_start_format, {fmt::format("{}\n", fingerprint_of(start)), bytes});
}

bool has_cert_start(const Assignment& assignment, const Folders& folders) {
  std::error_code ignored;
  return fs::exists(cert_start_path(assignment, folders), ignored);
}

mpz_class read_cert_start(const Assignment& assignment, const Folders& folders) {
  const fs::path path = cert_start_path(assignment, folders);
  if (std::optional<mpz_class> start = stored_cert_start(path, assignment.exponent)) return *std::move(start);
  throw std::invalid_argument(fmt::format("the start value is {}", fs::remove(path) ? "damaged" : "missing"));
}

uint64_t residue_bytes(const Assignment& assignment, const Folders& folders) {
  return ResidueFiles::total_bytes(Paths(assignment, folders));
}

uint64_t free_bytes(const Folders& folders) {
  fs::path place = fs::absolute(folders.state / (folders.residues.empty() ? "work" : folders.residues));
  std::error_code absent;
  while (!fs::exists(place, absent) && place.has_relative_path()) place = place.parent_path();
  return fs::space(place).available;
}

}  // namespace gimpsd::job
