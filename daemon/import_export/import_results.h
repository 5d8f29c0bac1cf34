// Other programs' results that PrimeNet lacks, or whose proofs it lacks. The service delivers them word for word.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "daemon/import_export/import_export.h"

namespace gimpsd::import_export {

using LinesByAid = std::map<std::string, primenet::Assignment>;

// `outstanding` is the work that has a line, here or there. A result that ends such work is taken even if it is sent,
// so that the work is not done again.
void import_results(const LocalState& local, const std::vector<PeerFolder>& peers, const LinesByAid& outstanding);

}  // namespace gimpsd::import_export
