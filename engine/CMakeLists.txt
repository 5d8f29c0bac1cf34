find_package(OpenCL REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx)
pkg_check_modules(PRIMESIEVE REQUIRED IMPORTED_TARGET primesieve)
gimpsd_library(engine gimpsd_kernels PkgConfig::GMP PkgConfig::PRIMESIEVE OpenCL::OpenCL OpenSSL::Crypto
               Threads::Threads)
