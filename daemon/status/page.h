// The files of page/, embedded at build time.
#pragma once

#include <map>
#include <string_view>

namespace gimpsd::status {

// From a file's name to its content.
std::map<std::string_view, std::string_view> page_files();

}  // namespace gimpsd::status
