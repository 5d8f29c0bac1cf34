// Records the results that reach the server without the service: through the website's manual form, or through
// AutoPrimeNet. These calls use only the database, so they work beside a running service, which notices their changes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "daemon/store/database.h"

namespace gimpsd::store {

// Records that the server has these results. Their proofs are then still to upload, under the user that each line
// names, or else under this one.
void mark_sent(Database& database, const std::vector<ResultRecord>& records, const std::string& user);

// AutoPrimeNet copies each line that it has sent to results_sent.txt, and removes each proof that it has uploaded.
// This records both, so that neither is offered again.
void note_what_autoprimenet_sent(Database& database, const std::filesystem::path& state, const std::string& user);

}  // namespace gimpsd::store
