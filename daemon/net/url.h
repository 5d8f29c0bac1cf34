// An http or https URL, split into the parts that a connection needs.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gimpsd::net {

struct Url {
  bool tls = false;
  std::string host;         // in lower case; an IPv6 address has no brackets
  std::string port;         // never empty
  std::string authority;    // for the Host header
  std::string target;       // the path and the query, still encoded
  std::string credentials;  // user:password, or empty

  // Both functions throw std::invalid_argument. Its message does not quote the URL, which may hold credentials.
  static Url parse(std::string_view text);
  Url resolve(std::string_view reference) const;

  std::string text() const { return (tls ? "https://" : "http://") + authority + target; }
};

// The decoded query of a request's target. Throws std::invalid_argument if it is malformed or repeats a name.
std::map<std::string, std::string> query_parameters(std::string_view target);

}  // namespace gimpsd::net
