#include "daemon/net/proxy.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <initializer_list>
#include <sstream>
#include <stdexcept>

#include "daemon/common/user_folders.h"

namespace gimpsd::net {
namespace {

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = environment(name); !value.empty()) return value;
  }
  return "";
}

bool is_listed(const std::string& host, std::string list) {
  boost::to_lower(list);
  std::ranges::replace(list, ',', ' ');
  std::istringstream entries(list);
  for (std::string entry; entries >> entry;) {
    if (entry == "*" || ('.' + host).ends_with(entry.starts_with('.') ? entry : '.' + entry)) return true;
  }
  return false;
}

}  // namespace

Proxies Proxies::from_environment() {
  return {.https = first_variable({"https_proxy", "HTTPS_PROXY"}),
          .http = first_variable({"http_proxy"}),
          .exceptions = first_variable({"no_proxy", "NO_PROXY"})};
}

std::optional<Url> Proxies::choose(const Url& target) const {
  const std::string& address = target.tls ? https : http;
  if (address.empty() || is_listed(target.host, exceptions)) return std::nullopt;
  const bool has_scheme = address.find("://") != std::string::npos;
  if (has_scheme && !address.starts_with("http://")) throw std::invalid_argument("only an http:// proxy can be used");
  try {
    return Url::parse(has_scheme ? address : "http://" + address);
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument("the proxy variable holds a malformed address");
  }
}

}  // namespace gimpsd::net
