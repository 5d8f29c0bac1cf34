#include "daemon/net/http.h"

#include <algorithm>
#include <ctime>

#include "primenet/server_text.h"

namespace gimpsd::net {

std::chrono::seconds HttpResponse::retry_after() const {
  const auto header = headers.find("retry-after");
  if (header == headers.end()) return {};
  if (const auto seconds = primenet::to_number<uint32_t>(header->second)) return std::chrono::seconds(*seconds);
  std::tm date{};
  if (::strptime(header->second.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date) == nullptr) return {};
  return std::chrono::seconds(std::max<std::time_t>(::timegm(&date) - std::time(nullptr), 0));
}

std::string HttpOutcome::trouble() const {
  return !failure.empty() || response.status == 200 ? failure : "HTTP status " + std::to_string(response.status);
}

}  // namespace gimpsd::net
