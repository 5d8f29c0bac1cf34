// Other programs' results that PrimeNet lacks, or whose proofs it lacks. The service delivers them word for word.
#pragma once

#include <vector>

#include "daemon/exchange/exchange.h"
#include "daemon/exchange/known_work.h"

namespace gimpsd::exchange {

// `outstanding` is the work that has a line, here or there.
void import_results(const Home& home, const std::vector<PeerFolder>& peers, const KnownWork& outstanding);

}  // namespace gimpsd::exchange
