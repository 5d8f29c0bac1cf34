// What the libFuzzer targets share. A target fails by a crash, a sanitizer's report, a hang, an exception that the
// parser does not promise, or a broken law.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

// Each target defines this.
void try_input(std::string_view input);

inline void require(bool law) {
  if (!law) std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's name, once in each program.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
