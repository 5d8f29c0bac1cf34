// The two hashes of GIMPS, from OpenSSL.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace gimpsd {

// The 32 bytes of the SHA3-256 of the parts, joined.
std::string sha3(std::initializer_list<std::string_view> parts);

// 32 hex digits in lower case.
std::string md5_hex(std::string_view bytes);

}  // namespace gimpsd
