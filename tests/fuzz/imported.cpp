// What `import` reads of other programs: saves and result lines. A save is also tried with a true checksum after it,
// and whatever is accepted must be accepted again once we have written it.
#include <string>

#include "daemon/import_export/save_files.h"
#include "primenet/result.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/peer_files.h"

using namespace gimpsd;
using namespace gimpsd::import_export;

namespace {

constexpr uint32_t p = 59;

void try_save(const auto& parse, std::string_view file) {
  try {
    const auto save = parse(file, p);
    if constexpr (requires { to_file(save, p); }) require(to_file(parse(to_file(save, p), p), p) == to_file(save, p));
  } catch (const BadSave&) {
    return;
  }
}

}  // namespace

void try_input(std::string_view input) {
  const std::string text(input);
  for (const std::string& file : {text, text + peer::crc_first(12345, p), peer::mfaktc_save(text)}) {
    try_save(parse_prp_save, file);
    try_save(parse_lucas_lehmer_save, file);
    try_save(parse_factoring_save, file);
    try_save(parse_proof_residue, file);
  }
  try {
    const primenet::Result result = primenet::parse_result(input);
    require(!describe(result).empty());
    require(primenet::parse_result(primenet::without_aid(input)).outcome == result.outcome);
  } catch (const primenet::BadResult&) {
    return;
  }
}
