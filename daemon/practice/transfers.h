// The server's side of proof uploads and CERT downloads. A bad parameter throws std::invalid_argument.
#pragma once

#include <string>

#include "daemon/net/http.h"
#include "daemon/practice/ledger.h"
#include "daemon/practice/parameters.h"

namespace gimpsd::practice {

// `site` is the address at which the client reached us, ending in a slash.
net::HttpResponse announce_proof(Ledger& ledger, const Parameters& request, const std::string& site);

// Keeps the given share of the chunk's bytes.
net::HttpResponse receive_chunk(Ledger& ledger, const Parameters& request, const net::HttpRequest& message,
                                double share = 1);

net::HttpResponse send_cert_start(Ledger& ledger, const Parameters& request);

net::HttpResponse transfer_error(unsigned status, const std::string& description);

}  // namespace gimpsd::practice
