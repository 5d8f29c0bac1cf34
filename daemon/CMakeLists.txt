find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
gimpsd_library(daemon gimpsd_config gimpsd_engine gimpsd_primenet nlohmann_json::nlohmann_json spdlog::spdlog)
