// Parses the multipart form of a POST, for the practice server.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "daemon/net/http.h"

namespace gimpsd::practice {

// Returns the content of the part whose Content-Disposition ends in exactly `disposition`, such as name="Data". Throws
// std::invalid_argument if there is none.
inline std::string_view form_part(const net::HttpRequest& message, const std::string& disposition) {
  constexpr std::string_view form = "multipart/form-data; boundary=";
  const auto type = message.headers.find("content-type");
  if (type == message.headers.end() || !type->second.starts_with(form)) throw std::invalid_argument("not a form");
  const std::string delimiter = "--" + type->second.substr(form.size());
  const std::string opening = delimiter + "\r\nContent-Disposition: form-data; " + disposition + "\r\n\r\n";
  std::string_view body = message.body;
  const size_t start = body.find(opening);
  if (start == body.npos || !body.ends_with("\r\n" + delimiter + "--\r\n"))
    throw std::invalid_argument("the form is malformed");
  body.remove_prefix(start + opening.size());
  return body.substr(0, body.find("\r\n" + delimiter));
}

}  // namespace gimpsd::practice
