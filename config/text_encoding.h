// Converts text files to UTF-8 and back, because users may save them in other encodings, such as the UTF-16 of Windows
// PowerShell. The byte order mark identifies the encoding, and ICU does the conversion.
#pragma once

#include <string>

namespace gimpsd::config {

struct Text {
  std::string utf8;                // includes the byte order mark, if the file has one
  std::string encoding = "UTF-8";  // of the original file
};

// A file without a byte order mark is passed through unchanged, so that comments in other 8-bit encodings survive.
Text decode(std::string bytes);
std::string encode(Text text);

}  // namespace gimpsd::config
