#include "daemon/job/cert_start.h"

#include <fmt/core.h>

#include "daemon/common/sealed_file.h"
#include "engine/math/fingerprint.h"
#include "engine/math/numbers.h"

namespace gimpsd::job {
namespace fs = std::filesystem;
using primenet::Assignment;
namespace {

constexpr Format cert_start_format{"cert-start", 2};

fs::path cert_start_path(const Assignment& assignment, const Folders& folders) {
  return Paths(assignment, folders).folder / "start";
}

// Returns nothing if the file is absent or damaged. From version 2 on, a line with a fingerprint precedes the value.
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

}  // namespace gimpsd::job
