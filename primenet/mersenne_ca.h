// The messages of mersenne.ca, which manages the exponents from 10^9 up. It hands out trial factoring, many lines at a
// time and without AIDs, and accepts results of any kind in batches. Every request is a POST.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "primenet/assignment.h"

namespace gimpsd::mersenne_ca {

// Asks for lines of trial factoring. A limit of 0 means no limit, apart from the exponents that gimpsd can run.
struct FetchWork {
  unsigned worker = 0;
  unsigned count = 1;
  uint32_t min_exponent = 0;
  uint32_t max_exponent = 0;
  unsigned min_bits = 0;
  unsigned max_bits = 0;
};

// Asks for all the lines that the worker already holds.
struct RecoverWork {
  unsigned worker = 0;
};

// Gives back all the lines that the worker holds. The site has no way to take back only some.
struct ReturnWork {
  unsigned worker = 0;
};

struct ReportResults {
  std::vector<std::string> lines;
};

using Request = std::variant<FetchWork, RecoverWork, ReturnWork, ReportResults>;

struct Message {
  std::string path;  // relative to the site's address
  std::string content_type;
  std::string body;
};

// The user and the GUID are those that PrimeNet knows.
Message message_for(const Request& request, const std::string& user, const std::string& guid);

// Every text in it has been reduced to one printable line.
struct Reply {
  std::string failure;  // why there is no usable reply; the request may or may not have taken effect
  std::string detail;   // any words of the server's
  std::chrono::seconds retry_after{0};

  std::vector<primenet::Assignment> work;  // marked N/A
  std::vector<std::string> unusable;       // the reason for each line that gimpsd cannot run

  std::vector<std::string> refusals;  // one for each result that was sent; empty where it is accepted
  double credit = 0;                  // for them all, in GHz-days
};

// Reads the body of a reply with HTTP status 200. Never throws for bad input.
Reply parse_reply(const Request& request, std::string_view body);

// Whether the line has the form in which this site's work is stored.
inline bool hands_out(const primenet::Assignment& line) {
  return primenet::site_of(line.exponent) == primenet::Site::mersenne_ca && line.never_register &&
         std::holds_alternative<primenet::TrialFactoring>(line.work);
}

}  // namespace gimpsd::mersenne_ca
