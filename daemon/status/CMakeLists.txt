# The page's files are embedded as they are, as text.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/page page/*.html page/*.css page/*.js page/*.json
  page/*.svg)

set(entries "")
foreach(name IN LISTS files)
  file(READ page/${name} content)
  string(APPEND entries "{\"${name}\", R\"page(${content})page\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
endforeach()
file(CONFIGURE OUTPUT page.cpp @ONLY CONTENT [[
#include "daemon/status/page.h"
std::map<std::string_view, std::string_view> gimpsd::status::page_files() { return {@entries@}; }
]])

add_library(gimpsd_page STATIC ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
target_link_libraries(gimpsd_daemon PRIVATE gimpsd_page)
