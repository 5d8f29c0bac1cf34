// The practice server as mersenne.ca, which has the ledger's tasks from the exponent 10^9 up.
#pragma once

#include <string>

#include "daemon/net/http.h"
#include "daemon/practice/ledger.h"

namespace gimpsd::practice {

// The request's name, as mischief.h lists them; empty if it is not for this site.
std::string name_at_mersenne_ca(const net::HttpRequest& request);

// The body of the reply. A bad parameter throws std::invalid_argument.
std::string answer_as_mersenne_ca(Ledger& ledger, const net::HttpRequest& request);

}  // namespace gimpsd::practice
