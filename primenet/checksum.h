// The checksum that PrimeNet and mersenne.ca ask of a result. It is the CRC-32 of 16 of the line's own values, joined
// by semicolons, of which three depend on the kind of work:
//
//   exponent;kind;factors;known-factors;a;b;c;fft-length;errors;name;version;kernel;details;os;architecture;timestamp
//
// It does not cover the user, the computer or the AID, so those may be changed later.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace gimpsd::primenet {

// Eight hex digits, for a result of gimpsd's other than a CERT. Its lists of factors must be ascending.
std::string checksum_of(const nlohmann::ordered_json& result);

}  // namespace gimpsd::primenet
