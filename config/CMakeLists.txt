find_package(tomlplusplus REQUIRED)
gimpsd_library(config tomlplusplus::tomlplusplus)
