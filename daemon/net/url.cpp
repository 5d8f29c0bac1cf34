#include "daemon/net/url.h"

#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>
#include <stdexcept>

namespace gimpsd::net {
namespace {

namespace urls = boost::urls;

urls::url reference_in(std::string_view text) {
  const auto parsed = urls::parse_uri_reference(text);
  if (!parsed) throw std::invalid_argument("malformed address");
  return *parsed;
}

Url parts_of(urls::url url) {
  url.normalize_scheme().normalize_authority();
  const bool tls = url.scheme() == "https";
  if ((!tls && url.scheme() != "http") || url.encoded_host().empty()) {
    throw std::invalid_argument("not an http or https address");
  }
  // Boost 1.81 ends a name such as 127.0.0.1.example.org after its numbers, and takes the rest for the path.
  if (!url.encoded_path().empty() && !url.is_path_absolute()) throw std::invalid_argument("malformed address");
  const std::string target(url.encoded_target());
  const char* usual_port = tls ? "443" : "80";
  return {
      .tls = tls,
      .host = url.host_address(),
      .port = url.port().empty() ? usual_port : std::string(url.port()),
      .authority = std::string(url.encoded_host_and_port()),
      .target = target.starts_with('/') ? target : '/' + target,
      .credentials = url.userinfo(),
  };
}

}  // namespace

Url Url::parse(std::string_view text) { return parts_of(reference_in(text)); }

Url Url::resolve(std::string_view reference) const {
  urls::url url = reference_in(text());
  if (!url.resolve(reference_in(reference))) throw std::invalid_argument("malformed address");
  return parts_of(url);
}

std::map<std::string, std::string> query_parameters(std::string_view target) {
  urls::url url = reference_in(target);
  std::map<std::string, std::string> parameters;
  for (const auto& parameter : url.params()) {
    if (!parameters.emplace(parameter.key, parameter.value).second) throw std::invalid_argument("repeated parameter");
  }
  return parameters;
}

}  // namespace gimpsd::net
