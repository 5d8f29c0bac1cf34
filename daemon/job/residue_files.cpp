#include "daemon/job/residue_files.h"

#include <fmt/core.h>

#include "daemon/common/sealed_file.h"
#include "engine/math/numbers.h"

namespace gimpsd::job {
namespace fs = std::filesystem;
namespace {

constexpr Format residue_format{"residue", 1};

std::string file_name(uint64_t point) { return fmt::format("{:010}.residue", point); }
std::string numbers(uint32_t p, uint64_t point) { return fmt::format("{} {}\n", p, point); }

}  // namespace

// The job's folder is searched first, since the folder for residues may hold a stale file that could not be replaced.
fs::path ResidueFiles::find(uint64_t point) const {
  const fs::path near = paths_.folder / file_name(point);
  return fs::exists(near) ? near : paths_.residues / file_name(point);
}

bool ResidueFiles::has(uint64_t point) const {
  const std::scoped_lock lock(loading_);
  return !unusable_.contains(point) && fs::exists(find(point));
}

std::optional<mpz_class> ResidueFiles::load(uint64_t point) {
  if (!has(point)) return std::nullopt;
  const std::string line = numbers(p_, point);
  std::string trouble = fmt::format("the residue {} is damaged", find(point).string());
  try {
    const std::optional<std::string> content = read_sealed(find(point), residue_format);
    if (content && content->starts_with(line) && content->size() == line.size() + byte_size(p_)) {
      return from_bytes(std::string_view(*content).substr(line.size()));
    }
  } catch (const fs::filesystem_error& error) {
    trouble = error.what();
  }
  const std::scoped_lock lock(loading_);
  notify_(unusable_.empty() ? NoticeLevel::alert : NoticeLevel::warning, trouble);
  unusable_.insert(point);
  return std::nullopt;
}

void ResidueFiles::store(uint64_t point, const mpz_class& x) {
  const std::string bytes = to_bytes(x, p_);
  const auto write_in = [&](const fs::path& folder) {
    write_sealed(folder / file_name(point), residue_format, {numbers(p_, point), bytes});
  };
  unusable_.insert(point);
  fs::remove(paths_.folder / file_name(point));
  try {
    write_in(paths_.residues);
    diverted_ = false;
  } catch (const fs::filesystem_error& error) {
    if (paths_.residues == paths_.folder) throw;
    if (!std::exchange(diverted_, true)) {
      notify_(NoticeLevel::alert,
              fmt::format("keeping residues in {} for now: {}", paths_.folder.string(), error.what()));
    }
    write_in(paths_.folder);
  }
  unusable_.erase(point);
}

uint64_t ResidueFiles::total_bytes(const Paths& paths) {
  uint64_t total = 0;
  std::error_code error;
  for (const fs::path& folder : std::set{paths.folder, paths.residues}) {
    for (const auto& entry : fs::directory_iterator(folder, error)) {
      const uint64_t size = entry.file_size(error);
      if (!error && entry.path().extension() == ".residue") total += size;
    }
  }
  return total;
}

}  // namespace gimpsd::job
