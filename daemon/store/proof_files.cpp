#include "daemon/store/proof_files.h"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>

#include "daemon/common/files.h"
#include "daemon/common/log.h"
#include "daemon/job/name.h"
#include "daemon/store/parity.h"

namespace gimpsd::store {
namespace {

namespace fs = std::filesystem;

constexpr const char* proofs_name = "proofs";
constexpr const char* parity_name = "parity";

// The name ends in a tag made from the proof's MD5, which tells apart two proofs with the same file name. The MD5 of an
// imported result is untrusted text, so it is hashed before it goes into a path.
fs::path parity_path(const fs::path& state, const ResultRecord& record) {
  return state / parity_name /
         fmt::format("{}.{:.8}", proof_path(state, record).filename().string(), md5_hex(record.proof()->md5));
}

bool is_proof_of(const ResultRecord& record, std::string_view bytes) {
  return boost::iequals(md5_hex(bytes), record.proof()->md5);
}

}  // namespace

fs::path proof_in(const fs::path& folder, const ResultRecord& record) {
  return job::proof_file(folder, record.result.exponent, record.proof()->power, known_factors(record.assignment));
}

fs::path proof_path(const fs::path& state, const ResultRecord& record) { return proof_in(state / proofs_name, record); }

bool protect_proof(const fs::path& state, const ResultRecord& record) {
  const fs::path proof = proof_path(state, record);
  if (!fs::exists(proof) || fs::exists(parity_path(state, record))) return false;
  remove_unused_parity(state);  // AutoPrimeNet takes proofs away while the service runs.
  const std::string bytes = read_file(proof);
  if (is_proof_of(record, bytes)) write_parity(parity_path(state, record), bytes);
  return true;
}

// Damage to its header can make a proof look like that of a cofactor, and so change the name under which it is
// sought. Its parity is therefore found by the tag alone.
bool repair_proof(const fs::path& state, const ResultRecord& record) {
  const fs::path named = proof_path(state, record);
  if (fs::exists(named) && is_proof_of(record, read_file(named))) return true;
  const fs::path tag = parity_path(state, record).extension();
  std::error_code absent;
  for (const fs::path& parity : fs::directory_iterator(state / parity_name, absent)) {
    if (parity.extension() != tag) continue;
    const fs::path proof = state / proofs_name / parity.stem();
    const std::optional<std::string> mended = mend(fs::exists(proof) ? read_file(proof) : "", parity);
    if (!mended || !is_proof_of(record, *mended)) continue;
    replace_file(proof, *mended);
    log::warning("{} was damaged, and is rebuilt from its parity. See that the disk is sound", proof.string());
    return true;
  }
  return false;
}

void retire_proof(const fs::path& state, const fs::path& archive, const ResultRecord& record) {
  const fs::path proof = proof_path(state, record);
  if (!fs::exists(proof)) return;
  bool stays = record.is_discovery();
  if (!archive.empty()) {
    const fs::path copy = proof_in(state / archive, record);
    if (fs::exists(copy) && fs::equivalent(copy, proof)) {
      stays = true;
    } else {
      replace_file(copy, read_file(proof));  // The archive may be on another disk.
    }
  }
  fs::remove(parity_path(state, record));
  if (!stays) fs::remove(proof);
}

void remove_unused_parity(const fs::path& state) {
  std::error_code absent;
  for (const fs::path& parity : fs::directory_iterator(state / parity_name, absent)) {
    if (!fs::exists(state / proofs_name / parity.stem())) fs::remove(parity);
  }
}

}  // namespace gimpsd::store
