#include "daemon/job/checkpoint_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <sstream>

#include "daemon/sealed_file.h"
#include "engine/work/numbers.h"

namespace gimpsd::job {
namespace fs = std::filesystem;
namespace {

constexpr Format checkpoint_format{"checkpoint", 1};

void write(const fs::path& path, uint32_t p, const Checkpoint& checkpoint) {
  const ChainState& chain = checkpoint.chain;
  const std::string numbers =
      fmt::format("{} {} {:d} {} {} {} {} {}\n", p, chain.iteration, checkpoint.verified, chain.block, chain.origin,
                  checkpoint.errors, checkpoint.length, checkpoint.too_short);
  const auto u_0_bits = static_cast<uint32_t>(mpz_sizeinbase(chain.u_0.get_mpz_t(), 2));
  write_sealed(path, checkpoint_format,
               {numbers, to_bytes(chain.x, p), to_bytes(chain.d, p), to_bytes(chain.u_0, u_0_bits)});
}

std::optional<Checkpoint> read(const fs::path& path, uint32_t p) {
  const std::optional<std::string> content = read_sealed(path, checkpoint_format);
  if (!content) return std::nullopt;
  const size_t line_size = content->find('\n') + 1;
  const std::string_view residues = std::string_view(*content).substr(line_size);
  const size_t size = byte_size(p);

  Checkpoint checkpoint;
  ChainState& chain = checkpoint.chain;
  uint32_t exponent = 0;
  std::istringstream numbers(content->substr(0, line_size));
  numbers >> exponent >> chain.iteration >> checkpoint.verified >> chain.block >> chain.origin >> checkpoint.errors >>
      checkpoint.length >> checkpoint.too_short;
  if (!numbers || exponent != p || chain.block == 0 || chain.origin > chain.iteration || residues.size() <= 2 * size) {
    return std::nullopt;
  }
  chain.x = reduced(from_bytes(residues.substr(0, size)), p);
  chain.d = reduced(from_bytes(residues.substr(size, size)), p);
  chain.u_0 = reduced(from_bytes(residues.substr(2 * size)), p);
  return checkpoint;
}

}  // namespace

fs::path CheckpointFiles::path(uint64_t iteration, bool verified) const {
  return folder_ / fmt::format("{:010}.{}", iteration, verified ? "checkpoint" : "unverified");
}

std::vector<uint64_t> CheckpointFiles::iterations(bool verified) const {
  std::vector<uint64_t> found;
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    const uint64_t iteration = std::strtoull(file.filename().c_str(), nullptr, 10);
    if (file == path(iteration, verified)) found.push_back(iteration);
  }
  std::ranges::sort(found, std::greater{});
  return found;
}

std::optional<Checkpoint> CheckpointFiles::load(bool verified, uint64_t at_most, const Notify& notify) const {
  bool damaged = false;
  std::exception_ptr unreadable;
  for (const uint64_t iteration : iterations(verified)) {
    if (iteration > at_most) continue;
    const fs::path file = path(iteration, verified);
    try {
      std::optional<Checkpoint> found = read(file, p_);
      if (found && found->chain.iteration == iteration && found->verified == verified) return found;
      notify(Concern::alert, fmt::format("the checkpoint {} is damaged", file.string()));
      damaged = true;
      set_aside(iteration, verified);
    } catch (const fs::filesystem_error& error) {
      notify(Concern::alert, fmt::format("passing over a checkpoint: {}", error.what()));
      unreadable = std::current_exception();
    }
  }
  if (unreadable && verified) std::rethrow_exception(unreadable);
  if (damaged && verified) notify(Concern::alert, "no verified checkpoint is left; restarting from the beginning");
  return std::nullopt;
}

void CheckpointFiles::set_aside(uint64_t iteration, bool verified) const {
  fs::rename(path(iteration, verified), folder_ / "damaged");
}

void CheckpointFiles::save(const Checkpoint& checkpoint) const {
  const uint64_t k = checkpoint.chain.iteration;
  write(path(k, checkpoint.verified), p_, checkpoint);
  const std::vector<uint64_t> verified = iterations(true);
  for (size_t i = verified_kept; i < verified.size(); ++i) fs::remove(path(verified[i], true));
  for (const uint64_t other : iterations(false)) {
    if (checkpoint.verified ? other <= k : other != k) fs::remove(path(other, false));
  }
}

}  // namespace gimpsd::job
