// Text files in the encodings that people save them in, such as the UTF-16 of Windows PowerShell. ICU does the work.
#pragma once

#include <string>

namespace gimpsd::config {

struct Text {
  std::string utf8;                // with the byte order mark, if the file has one
  std::string encoding = "UTF-8";  // which that mark names
};

// UTF-8 is passed through byte for byte, so that comments in other 8-bit encodings survive.
Text decode(std::string bytes);
std::string encode(Text text);

}  // namespace gimpsd::config
