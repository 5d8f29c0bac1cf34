// Chooses the proxy for a request from the usual environment variables, which are interpreted as curl does.
#pragma once

#include <optional>
#include <string>

#include "daemon/net/url.h"

namespace gimpsd::net {

struct Proxies {
  std::string https;       // https_proxy, as [http://][user:password@]host[:port]
  std::string http;        // http_proxy
  std::string exceptions;  // no_proxy: a comma-separated list of hosts and domains, or *

  static Proxies from_environment();

  // The proxy to use, or nullopt for a direct connection. Throws std::invalid_argument if its address is unusable.
  std::optional<Url> choose(const Url& target) const;
};

}  // namespace gimpsd::net
