// The practice server's imitation of mersenne.ca. It serves the ledger's tasks with exponents from 10^9 up.
#pragma once

#include <string>

#include "daemon/net/http.h"
#include "daemon/practice/ledger.h"

namespace gimpsd::practice {

// Returns the request's name, as fault.h lists them, or an empty string if it is not for this site.
std::string name_at_mersenne_ca(const net::HttpRequest& request);

// The body of the reply. A bad parameter throws std::invalid_argument.
std::string answer_as_mersenne_ca(Ledger& ledger, const net::HttpRequest& request);

}  // namespace gimpsd::practice
