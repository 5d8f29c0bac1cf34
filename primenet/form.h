// Builds the body of a POST request in the format multipart/form-data.
#pragma once

#include <fmt/core.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace gimpsd::primenet {

struct FormPart {
  std::string_view name;
  std::string_view content;
  std::string_view file_name;  // It is empty for a plain field.
};

// No line of any part may begin with two dashes and the boundary.
inline std::string form_type(std::string_view boundary) {
  return fmt::format("multipart/form-data; boundary={}", boundary);
}

inline std::string form_body(std::string_view boundary, std::initializer_list<FormPart> parts) {
  std::string body;
  for (const auto& [name, content, file_name] : parts) {
    body += fmt::format("--{}\r\nContent-Disposition: form-data; name=\"{}\"{}\r\n\r\n{}\r\n", boundary, name,
                        file_name.empty() ? "" : fmt::format("; filename=\"{}\"", file_name), content);
  }
  return body + fmt::format("--{}--\r\n", boundary);
}

}  // namespace gimpsd::primenet
