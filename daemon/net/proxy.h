// The proxy variables, read as curl reads them.
#pragma once

#include <optional>
#include <string>

#include "daemon/net/url.h"

namespace gimpsd::net {

struct Proxies {
  std::string https;       // https_proxy, as [http://][user:password@]host[:port]
  std::string http;        // http_proxy
  std::string exceptions;  // no_proxy: hosts and domains between commas, or *

  static Proxies from_environment();

  // None if the target is reached directly. Throws std::invalid_argument if the proxy's address is unusable.
  std::optional<Url> choose(const Url& target) const;
};

}  // namespace gimpsd::net
