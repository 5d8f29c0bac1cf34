// The ways in which the practice server can be told to misbehave.
#pragma once

#include <limits>
#include <string>

namespace gimpsd::practice {

struct Fault {
  enum class Kind {
    // Faults that occur instead of acting on the request:
    code,      // refuses with `code`: a result code, or an upload's error_status
    outage,    // status 503, with `code` as Retry-After unless it is 0
    hang_up,   // closes the connection
    html,      // an error page with status 200
    huge,      // a reply that would be valid but for its 2 MiB
    nonsense,  // bytes of no meaning
    say,       // `text` as the whole reply
    // Faults that occur after acting on it:
    lost_reply,  // closes the connection
    cut_short,   // closes it half-way through the body
    truncated,   // half of the body, as a whole HTTP message
    slow,        // a byte a second
    corrupt,     // a bit in the last byte of the body is flipped
    half_chunk,  // keeps only the first half of a proof's chunk
  };
  static constexpr unsigned always = std::numeric_limits<unsigned>::max();

  Kind kind = Kind::outage;
  // The kind of request that the fault applies to, or all if empty: uc, po, ga, cert (a ga for a CERT), recover (a ga
  // for held work), ra, ap, ar, au, announce, chunk or cert_start; or mersenne.ca's ca_fetch, ca_recover, ca_return or
  // ca_report.
  std::string request;
  unsigned times = 1;
  unsigned code = 0;
  std::string text;
  unsigned after = 0;  // so many of those requests pass first
};

}  // namespace gimpsd::practice
