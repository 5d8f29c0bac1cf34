#include "daemon/job/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "daemon/job/checkpoint_files.h"
#include "daemon/job/residue_files.h"
#include "daemon/log.h"
#include "daemon/sealed_file.h"
#include "engine/work/hash.h"
#include "engine/work/numbers.h"
#include "engine/work/proof.h"

namespace gimpsd::job {
namespace fs = std::filesystem;
using primenet::Assignment;
namespace {

constexpr Format cert_start_format{"cert-start", 1};

fs::path cert_start_path(const Assignment& assignment, const Folders& folders) {
  return Paths(assignment, folders).folder / "start";
}

}  // namespace

// Two CERTs of one exponent differ in their start values, and so in their keys, which are not for showing.
std::string name(const Assignment& assignment) {
  if (const auto* cert = std::get_if<primenet::Cert>(&assignment.work)) {
    return fmt::format("cert-{}-{}-{:.8}", assignment.exponent, cert->squarings, md5_hex(assignment.key));
  }
  return fmt::format("{}-{}", std::holds_alternative<primenet::Prp>(assignment.work) ? "prp" : "other",
                     assignment.exponent);
}

Paths::Paths(const Assignment& assignment, const Folders& folders)
    : folder(folders.state / "work" / name(assignment)),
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
  for (const fs::path& folder : {paths.folder, paths.residues}) {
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
  const auto* cert = std::get_if<primenet::Cert>(&assignment.work);
  const uint64_t end = cert != nullptr ? cert->squarings : assignment.exponent;
  try {
    const CheckpointFiles files(Paths(assignment, folders).folder, assignment.exponent);
    uint64_t latest = 0;
    for (const bool verified : {true, false}) {
      for (const uint64_t iteration : files.iterations(verified)) latest = std::max(latest, iteration);
    }
    return latest >= end ? 1 : static_cast<double>(latest) / static_cast<double>(end);
  } catch (const fs::filesystem_error&) {
    return 0;
  }
}

void store_cert_start(const Assignment& assignment, const Folders& folders, std::string_view bytes) {
  const uint32_t p = assignment.exponent;
  if (bytes.size() != byte_size(p) || reduced(from_bytes(bytes), p) == 0) {
    throw std::invalid_argument(fmt::format("a start value for M{} has {} bytes and is not zero", p, byte_size(p)));
  }
  const fs::path path = cert_start_path(assignment, folders);
  if (read_sealed(path, cert_start_format) == bytes) return;
  remove_files(assignment, folders);  // Any checkpoints may come from another value.
  write_sealed(path, cert_start_format, {bytes});
}

bool has_cert_start(const Assignment& assignment, const Folders& folders) {
  std::error_code ignored;
  return fs::exists(cert_start_path(assignment, folders), ignored);
}

mpz_class read_cert_start(const Assignment& assignment, const Folders& folders) {
  const fs::path path = cert_start_path(assignment, folders);
  if (const auto bytes = read_sealed(path, cert_start_format)) return reduced(from_bytes(*bytes), assignment.exponent);
  throw std::invalid_argument(fmt::format("the start value is {}", fs::remove(path) ? "damaged" : "missing"));
}

unsigned proof_power(uint32_t exponent, std::optional<unsigned> wanted) {
  return std::min(wanted.value_or(best_proof_power(exponent)), highest_proof_power(exponent));
}

DiskNeed disk_needed(uint32_t exponent, unsigned power) {
  constexpr uint64_t disk_block = 4096;
  constexpr uint64_t checkpoints = CheckpointFiles::verified_kept + 2;  // with an unverified one, and one being written
  const uint64_t residue = byte_size(exponent) + disk_block;
  return {.residues = ((uint64_t{1} << power) - 1) * residue,
          .state = (2 * checkpoints + (power > 0 ? power + 1 : 0)) * residue};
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
