add_library(gimpsd_kernels STATIC)
target_compile_options(gimpsd_kernels PRIVATE -Wno-overlength-strings)

# An OpenCL program is the named files, in their order, embedded as the text that PROGRAM_source() returns.
function(embed program)
  set(text "")
  foreach(name IN LISTS ARGN)
    file(READ ${name}.cl content)
    string(APPEND text "R\"opencl(#line 1 \"${name}.cl\"\n${content})opencl\"\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.cl)
  endforeach()
  file(CONFIGURE OUTPUT ${program}.cpp @ONLY CONTENT [[
#include "kernels/source.h"
std::string_view gimpsd::kernels::@program@_source() { return @text@; }
]])
  target_sources(gimpsd_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${program}.cpp)
endfunction()

embed(transform vendor number fp64 mersenne61 mersenne31 integer dft shape shifted_dft fp64_roots fp64_stage
  integer_roots integer_stage exchange transform matrix odd_part pacing products rows middle digits fp64_words
  integer_words carry shuttle column_lines column_task columns chain compare)

embed(factoring vendor factoring/lanes factoring/limbs factoring/pairs factoring/sieve factoring/search)
