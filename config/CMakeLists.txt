find_package(tomlplusplus REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
gimpsd_library(config tomlplusplus::tomlplusplus ICU::uc)
