// Makes the certificates with which a test's server speaks TLS.
#pragma once

#include <string>

#include "daemon/net/http_server.h"

// A new key, and a certificate signed with it for the names, as "DNS:localhost,IP:127.0.0.1". A client trusts it if
// SSL_CERT_FILE names a file that holds the certificate.
gimpsd::net::TlsIdentity self_signed(const std::string& names = "IP:127.0.0.1");
