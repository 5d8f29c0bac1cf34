// PrimeNet and mersenne.ca ask for a checksum in each result line. It is the CRC-32 of 16 of the line's own values,
// joined by semicolons:
//
//   exponent;kind;factors;known-factors;a;b;c;fft-length;errors;name;version;kernel;details;os;architecture;timestamp
//
// The descriptor of the kind of work supplies `kind`, a, b and c. The checksum does not cover the user, the computer or
// the AID, so those can be changed later.
#pragma once

#include <optional>
#include <string>

#include "primenet/kind.h"

namespace gimpsd::primenet {

// Returns eight hex digits for a line that gimpsd has written, or nothing if its kind has no checksum. The line's lists
// of factors must be in ascending order.
std::optional<std::string> checksum_of(const Json& line);

// Returns a field in the form that it has under the checksum. That is empty if the object lacks the field.
std::string checksum_text(const Json& object, const char* name);

}  // namespace gimpsd::primenet
