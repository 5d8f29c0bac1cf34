// The two hashes that GIMPS uses, computed by OpenSSL: SHA3-256 for proofs and CERTs, and MD5 for checksums.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace gimpsd {

// The SHA3-256 of the concatenated parts, as 32 raw bytes.
std::string sha3(std::initializer_list<std::string_view> parts);

// 32 hex digits in lower case.
std::string md5_hex(std::string_view bytes);

}  // namespace gimpsd
