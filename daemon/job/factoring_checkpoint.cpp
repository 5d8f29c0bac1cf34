#include "daemon/job/factoring_checkpoint.h"

#include <fmt/core.h>

#include <array>
#include <sstream>

#include "daemon/common/sealed_file.h"

namespace gimpsd::job {
namespace {

constexpr Format checkpoint_format{"trial-factoring", 2};
constexpr std::array copies{"classes", "classes.spare"};

std::string first_line(const factoring::Range& range) {
  return fmt::format("{} {} {}\n", range.exponent, range.from_bits, range.to_bits);
}

std::optional<factoring::Position> read(const std::filesystem::path& file, const factoring::Range& range) {
  const std::optional<Sealed> sealed = read_sealed_up_to(file, checkpoint_format);
  if (!sealed || !sealed->content.starts_with(first_line(range))) return std::nullopt;
  std::istringstream numbers(sealed->content.substr(first_line(range).size()));
  factoring::Position position;
  numbers >> position.next_class >> position.done_in_class >> position.errors;
  if (!numbers || position.next_class > factoring::classes || position.done_in_class < 0) return std::nullopt;
  if (sealed->version == 1) {
    position.searched = candidates_before(range, position);
  } else if (!(numbers >> position.searched)) {
    return std::nullopt;
  }
  for (mpz_class factor; numbers >> factor;) position.factors.push_back(factor);
  if (!numbers.eof() || !is_consistent(range, position)) return std::nullopt;
  return position;
}

}  // namespace

std::optional<factoring::Position> load_factoring_checkpoint(const std::filesystem::path& folder,
                                                             const factoring::Range& range) {
  for (const char* copy : copies) {
    if (auto position = read(folder / copy, range)) return position;
  }
  return std::nullopt;
}

bool has_factoring_checkpoint(const std::filesystem::path& folder) { return exists(folder / copies.front()); }

void save_factoring_checkpoint(const std::filesystem::path& folder, const factoring::Range& range,
                               const factoring::Position& position) {
  std::ostringstream numbers;
  numbers << position.next_class << ' ' << position.done_in_class << ' ' << position.errors << ' ' << position.searched
          << '\n';
  for (const mpz_class& factor : position.factors) numbers << factor << '\n';
  for (const char* copy : copies) write_sealed(folder / copy, checkpoint_format, {first_line(range), numbers.str()});
}

}  // namespace gimpsd::job
