#include "daemon/job/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "daemon/job/checkpoint_files.h"
#include "daemon/job/residue_files.h"
#include "daemon/job/trial_factoring.h"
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
  using enum primenet::WorkKind;
  const uint32_t p = assignment.exponent;
  const primenet::Factors known = known_factors(assignment);
  const std::string cofactor =
      known.empty() ? "" : fmt::format("-{:.8}", md5_hex(fmt::to_string(fmt::join(known, "/"))));
  switch (kind_of(assignment)) {
    case trial_factoring:
      return fmt::format("tf-{}-{}-{}", p, bit_range(assignment).from, bit_range(assignment).to);
    case p_minus_1: {
      const auto [b1, b2] = p_minus_1_terms(assignment).bounds;
      return fmt::format("pm1-{}{}{}", p, b1 > 0 || b2 > 0 ? fmt::format("-{}-{}", b1, b2) : "", cofactor);
    }
    case lucas_lehmer:
      return fmt::format("ll-{}", p);
    case cert:
      return fmt::format("cert-{}-{}-{:.8}", p, std::get<primenet::Cert>(assignment.work).squarings,
                         md5_hex(assignment.key));
    default:
      return fmt::format("prp-{}{}", p, cofactor);
  }
}

std::string last_name(const Assignment& assignment) { return name(steps(assignment).back()); }

std::string proof_name(uint32_t exponent, unsigned power) { return fmt::format("{}-{}.proof", exponent, power); }

// P-1 is taken at the bounds that usually come out best, and at one product for each prime of stage 2.
Effort effort(const Assignment& assignment) {
  using enum primenet::WorkKind;
  const double p = assignment.exponent;
  switch (kind_of(assignment)) {
    case trial_factoring: {
      const auto [from, to] = bit_range(assignment);
      return {.candidates = (std::exp2(to) - std::exp2(from)) / (2 * p)};
    }
    case p_minus_1: {
      const primenet::Pminus1Terms terms = p_minus_1_terms(assignment);
      const double b1 = terms.bounds.b1 > 0 ? static_cast<double>(terms.bounds.b1) : terms.tests_saved * p / 300;
      const double b2 = terms.bounds.b2 > 0 ? static_cast<double>(terms.bounds.b2) : 30 * b1;
      return {b1 * std::numbers::log2e + std::max(b2 - b1, 0.0) / std::log(b2 + 2)};
    }
    case cert:
      return {static_cast<double>(std::get<primenet::Cert>(assignment.work).squarings)};
    default:
      return {p};
  }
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
