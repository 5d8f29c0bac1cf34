// What leaves the service as JSON, in the form that openapi.json describes. Every text has its credentials masked and
// its control characters escaped, and is made valid UTF-8.
#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "daemon/status/history.h"
#include "daemon/status/report.h"

namespace gimpsd::status {

std::string json_of(const Report& report);

// A column for each quantity, with an entry for each step of the span that ends now.
std::string json_of(const History& history, Span span, std::time_t now);

// For a webhook or a command: the alert as the API has it, with the computer's name and all of it as one text.
std::string json_of(const Alert& alert, const std::string& computer);

// With its quotes.
std::string json_string(std::string_view words);

}  // namespace gimpsd::status
