// Formats the status report, the charts and the alerts as the JSON that openapi.json describes. Every text has its
// credentials masked and its control characters escaped, and is made valid UTF-8.
#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "daemon/status/history.h"
#include "daemon/status/report.h"

namespace gimpsd::status {

std::string json_of(const Report& report);

// The charts' data: an array for each quantity, with an entry for each step of the span that ends now.
std::string json_of(const History& history, Span span, std::time_t now);

// The body for a webhook or a command: the alert as in the API, plus the computer's name and a one-line `text`.
std::string json_of(const Alert& alert, const std::string& computer);

// Returns the text as a JSON string, including its quotes.
std::string json_string(std::string_view words);

}  // namespace gimpsd::status
