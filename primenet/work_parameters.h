// Parameters that several kinds of work add to PrimeNet's `ra` and `ar` requests.
#pragma once

#include <cstdint>
#include <string>

#include "primenet/kind.h"
#include "primenet/query.h"

namespace gimpsd::primenet {

// These add the number A b^n + c. In `ra` the last parameter is spelled C, since c is the worker there.
Query& add_number_to_register(Query& query, uint32_t exponent);
Query& add_number_to_report(Query& query, uint32_t exponent);

// Returns a field as the result's line states it. An imported line may have a residue type, a shift or counts of errors
// that a Result cannot hold, so the following functions go by the line.
std::string stated_in(const Json& line, const char* name, const std::string& otherwise);

void add_any_shift(Query& query, const Json& line);
void add_error_code(Query& query, const Result& result, const Json& line);
void add_any_factors(Query& query, const Factors& factors);

}  // namespace gimpsd::primenet
