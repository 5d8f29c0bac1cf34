find_package(OpenCL REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx)
gimpsd_library(engine gimpsd_kernels PkgConfig::GMP OpenCL::OpenCL OpenSSL::Crypto Threads::Threads)
