// The practice server's side of PrimeNet's v5 API at /v5server/: uc, po, ga, ra, ap, ar and au.
#pragma once

#include <string>

#include "daemon/practice/ledger.h"
#include "daemon/practice/parameters.h"
#include "primenet/reply.h"

namespace gimpsd::practice {

// The body of the reply.
std::string transact(Ledger& ledger, const Parameters& request);

// `fields` is whole lines of name=value.
std::string reply_text(primenet::ServerCode code, const std::string& detail, const std::string& fields = "");

}  // namespace gimpsd::practice
