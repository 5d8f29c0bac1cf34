# The libFuzzer targets: a project of its own, for clang, so that only the parsers are built with its instrumentation.
# scripts/test-more fuzz builds and runs them. Each has a folder of first inputs in seeds/.
cmake_minimum_required(VERSION 3.25)
project(gimpsd_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

include_directories(${root})
add_compile_definitions(GIMPSD_VERSION="0" _GLIBCXX_ASSERTIONS)
add_compile_options(-gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/primenet/*.cpp ${root}/engine/math/*.cpp)
foreach(name daemon/common/files daemon/common/sealed_file daemon/common/user_folders daemon/import_export/save_files
    daemon/job/checkpoint_files daemon/job/factoring_checkpoint engine/factoring/range engine/work/prp/proof_file)
  list(APPEND sources ${root}/${name}.cpp)
endforeach()
add_library(parsers STATIC ${sources})
target_link_libraries(parsers PUBLIC crypto fmt gmpxx gmp primesieve z)

foreach(target checkpoint imported proof reply worktodo)
  add_executable(${target} ${target}.cpp)
  target_link_libraries(${target} PRIVATE parsers)
endforeach()
