# The kernels are one OpenCL program: these files, in this order, embedded as text.
set(files vendor fp64 dft shape exchange transform matrix rows middle digits fp64_words carry shuttle columns chain
  compare)

set(text "")
foreach(name IN LISTS files)
  file(READ ${name}.cl content)
  string(APPEND text "R\"opencl(#line 1 \"${name}.cl\"\n${content})opencl\"\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.cl)
endforeach()
file(CONFIGURE OUTPUT source.cpp @ONLY CONTENT [[
#include "kernels/source.h"
std::string_view gimpsd::kernels::transform_source() { return @text@; }
]])

add_library(gimpsd_kernels STATIC ${CMAKE_CURRENT_BINARY_DIR}/source.cpp)
target_compile_options(gimpsd_kernels PRIVATE -Wno-overlength-strings)
