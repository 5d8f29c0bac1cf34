// Checks a result's JSON line against the servers' rules, however it has reached them. This code is written from the
// rules and shares nothing with the client's code that writes the line, so that the two check each other.
#pragma once

#include <string>

#include "daemon/practice/parameters.h"
#include "primenet/result.h"

namespace gimpsd::practice {

// Throws std::invalid_argument for a line that breaks a rule. A checksum is always verified. Other programs need one
// only for trial factoring, but gimpsd is held to all that a program is advised to write.
primenet::Result checked_result(const std::string& line);

// The value of one of the line's top-level fields, without quotes.
std::string field_of(const std::string& line, const std::string& name, const std::string& otherwise = "");

// Checks that the `ec` parameter of an `ar` repeats the error code of its line.
void expect_error_code(const Parameters& in);

}  // namespace gimpsd::practice
