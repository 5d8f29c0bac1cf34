#include "primenet/work_parameters.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace gimpsd::primenet {

Query& add_number_to_register(Query& query, uint32_t exponent) {
  return query.add("A", 1).add("b", 2).add("n", exponent).add("C", -1);
}

Query& add_number_to_report(Query& query, uint32_t exponent) {
  return query.add("A", 1).add("b", 2).add("n", exponent).add("c", -1);
}

std::string stated_in(const Json& line, const char* name, const std::string& otherwise) {
  const auto value = line.find(name);
  return value == line.end() ? otherwise : value->is_string() ? value->get<std::string>() : value->dump();
}

void add_any_shift(Query& query, const Json& line) {
  if (const std::string shift = stated_in(line, "shift-count", "0"); shift != "0") query.add("sc", shift);
}

void add_error_code(Query& query, const Result& result, const Json& line) {
  query.add("ec", stated_in(line, "error-code", error_code(result)));
}

void add_any_factors(Query& query, const Factors& factors) {
  if (!factors.empty()) query.add("f", fmt::to_string(fmt::join(factors, ",")));
}

}  // namespace gimpsd::primenet
