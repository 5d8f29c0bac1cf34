# What is installed beside the executable, and the Debian package: cmake --build build --target package
include(GNUInstallDirs)

add_custom_command(OUTPUT gimpsd.1.gz
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man-page $<TARGET_FILE:gimpsd> > gimpsd.1
  COMMAND gzip -9nf gimpsd.1
  DEPENDS gimpsd man-page)
add_custom_command(OUTPUT gimpsd.toml
  COMMAND ${CMAKE_COMMAND} -E rm -f gimpsd.toml
  COMMAND gimpsd init --dir . --config gimpsd.toml > /dev/null
  DEPENDS gimpsd)
add_custom_target(manual_and_settings ALL DEPENDS gimpsd.1.gz gimpsd.toml)

set(made ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${made}/gimpsd.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
install(FILES completions/gimpsd.bash DESTINATION share/bash-completion/completions RENAME gimpsd)
install(FILES completions/gimpsd.zsh DESTINATION share/zsh/vendor-completions RENAME _gimpsd)
install(FILES completions/gimpsd.fish DESTINATION share/fish/vendor_completions.d)

add_test(NAME packaging/check COMMAND ${PROJECT_SOURCE_DIR}/tests/packaging/check $<TARGET_FILE:gimpsd>)
include(debian/package.cmake)
