#include "daemon/store/parity.h"

#include <fmt/core.h>
#include <zlib.h>

#include <sstream>
#include <vector>

#include "daemon/common/sealed_file.h"

namespace gimpsd::store {
namespace {

constexpr Format parity_format{"parity", 1};
constexpr size_t block_bytes = 4096;
constexpr size_t blocks_in_a_group = 32;
constexpr size_t crc_digits = 8;

struct Layout {
  size_t size = 0;
  size_t blocks = (size + block_bytes - 1) / block_bytes;
  size_t groups = (blocks + blocks_in_a_group - 1) / blocks_in_a_group;

  size_t parity_offset(size_t block) const { return block % groups * block_bytes; }
};

std::string_view block_of(std::string_view content, size_t block) {
  return content.substr(block * block_bytes, block_bytes);
}

std::string crc_of(std::string_view bytes) {
  return fmt::format("{:08x}", ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void add_to(char* sum, std::string_view bytes) {
  for (size_t i = 0; i < bytes.size(); ++i) sum[i] = static_cast<char>(sum[i] ^ bytes[i]);
}

}  // namespace

void write_parity(const std::filesystem::path& parity_file, std::string_view content) {
  const Layout layout{content.size()};
  std::string crcs;
  std::string sums(layout.groups * block_bytes, '\0');
  for (size_t block = 0; block < layout.blocks; ++block) {
    crcs += crc_of(block_of(content, block));
    add_to(&sums[layout.parity_offset(block)], block_of(content, block));
  }
  write_sealed(parity_file, parity_format, {fmt::format("{}\n", layout.size), crcs, sums});
}

std::optional<std::string> mend(std::string damaged, const std::filesystem::path& parity_file) {
  std::optional<std::string> parity = read_sealed(parity_file, parity_format);
  if (!parity) return std::nullopt;
  const size_t crcs = parity->find('\n') + 1;
  size_t size = 0;
  std::istringstream(parity->substr(0, crcs)) >> size;
  const Layout layout{size};
  const size_t sums = crcs + layout.blocks * crc_digits;
  if (parity->size() != sums + layout.groups * block_bytes) return std::nullopt;

  damaged.resize(size);
  const auto is_sound = [&](size_t block) {
    return parity->compare(crcs + block * crc_digits, crc_digits, crc_of(block_of(damaged, block))) == 0;
  };
  // XORing a group's sound blocks out of its sum leaves the original of the damaged block.
  std::vector<size_t> bad;
  for (size_t block = 0; block < layout.blocks; ++block) {
    if (is_sound(block)) {
      add_to(&(*parity)[sums + layout.parity_offset(block)], block_of(damaged, block));
    } else {
      bad.push_back(block);
    }
  }
  for (const size_t block : bad) {
    parity->copy(&damaged[block * block_bytes], block_of(damaged, block).size(), sums + layout.parity_offset(block));
    if (!is_sound(block)) return std::nullopt;
  }
  return damaged;
}

}  // namespace gimpsd::store
