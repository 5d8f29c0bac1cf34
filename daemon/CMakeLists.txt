find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
gimpsd_library(daemon gimpsd_config gimpsd_engine gimpsd_primenet nlohmann_json::nlohmann_json spdlog::spdlog)
target_link_libraries(gimpsd_daemon PRIVATE Boost::url OpenSSL::SSL SQLite::SQLite3 ZLIB::ZLIB ${CMAKE_DL_LIBS})
add_subdirectory(status)

add_executable(gimpsd main.cpp)
target_link_libraries(gimpsd PRIVATE gimpsd_daemon)
install(TARGETS gimpsd)
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)  # It runs once, and is slow to optimise.
