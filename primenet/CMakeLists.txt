find_package(nlohmann_json REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx)
gimpsd_library(primenet nlohmann_json::nlohmann_json PkgConfig::GMP OpenSSL::Crypto)
set_source_files_properties(result.cpp PROPERTIES COMPILE_DEFINITIONS GIMPSD_VERSION="${PROJECT_VERSION}")
