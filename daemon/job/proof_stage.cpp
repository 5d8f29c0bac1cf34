#include "daemon/job/proof_stage.h"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "daemon/common/files.h"
#include "daemon/common/sealed_file.h"
#include "daemon/job/name.h"
#include "engine/math/factors.h"
#include "engine/math/hash.h"

namespace gimpsd::job {
namespace fs = std::filesystem;
namespace {

constexpr Format finished_format{"finished", 1};

bool is_file_of(const MadeProof& proof, const fs::path& path) {
  return fs::exists(path) && md5_hex(read_file(path)) == proof.md5;
}

}  // namespace

fs::path ProofStage::path_of(const MadeProof& proof) const {
  return proof_file(paths_.proofs, supervisor_.exponent(), proof.power, known_factors_);
}

std::unique_ptr<std::istream> ProofStage::write_draft(std::string_view proof) {
  replace_file(draft(), proof);
  return std::make_unique<std::ifstream>(draft(), std::ios::binary);
}

void ProofStage::expect(uint64_t products) {
  meter_.begin(Stage::proof, {.closing = products});
  meter_.report();
}

std::optional<MadeProof> ProofStage::run(Pacer& pacer, const mpz_class& x_p, unsigned power, unsigned least_power) {
  if (const std::optional<std::string> text = read_sealed(note(), finished_format)) {
    MadeProof earlier;
    std::istringstream(*text) >> earlier.power >> earlier.md5;
    if (earlier.power == 0) return std::nullopt;
    if (is_file_of(earlier, draft())) move_file(draft(), path_of(earlier));
    if (is_file_of(earlier, path_of(earlier))) return earlier;
    power = earlier.power;
  }

  if (power > 0)
    supervisor_.notify(NoticeLevel::news, fmt::format("building and verifying the proof, of power {}", power));
  std::optional<MadeProof> proof =
      prove(supervisor_, pacer, *this, x_p, power, from_decimal(known_factors_), least_power);
  if (power > 0 && !proof) supervisor_.notify(NoticeLevel::alert, "no proof could be made");
  write_sealed(note(), finished_format, {proof ? fmt::format("{} {}\n", proof->power, proof->md5) : "0\n"});
  if (proof) move_file(draft(), path_of(*proof));
  return proof;
}

}  // namespace gimpsd::job
