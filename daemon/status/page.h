// The files of the status page (the folder page/), which are embedded in the program at build time.
#pragma once

#include <map>
#include <string_view>

namespace gimpsd::status {

// Maps each file's name to its content.
std::map<std::string_view, std::string_view> page_files();

}  // namespace gimpsd::status
