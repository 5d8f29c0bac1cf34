// PrimeNet's replies, checked and turned into typed values. The server is not trusted: every text that is passed on
// from it has been reduced to one printable line (see server_text.h).
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "primenet/assignment.h"
#include "primenet/request.h"

namespace gimpsd::primenet {

inline constexpr size_t max_reply_bytes = 1 << 20;

// The server may also send numbers that have no name here.
enum class ServerCode : int {
  failed_contact = -1,  // our own code for no reply or a malformed one; the request may have taken effect
  ok = 0,
  server_busy = 3,
  invalid_version = 4,
  invalid_transaction = 5,
  invalid_parameter = 7,
  access_denied = 9,
  database_corrupt = 11,
  database_full = 13,
  invalid_user = 21,
  unregistered_cpu = 30,
  obsolete_client = 31,
  stale_cpu_info = 32,
  cpu_identity_mismatch = 33,
  cpu_configuration_mismatch = 34,
  no_assignment = 40,
  invalid_assignment_key = 43,
  invalid_assignment_type = 44,
  invalid_result_type = 45,
  invalid_work_type = 46,
  work_no_longer_needed = 47,
  illegal_residue = 48,
};

// What the server has recorded of this computer, which may differ from what we sent. A field that it left out is empty.
struct Registration {
  std::string guid;
  std::string user;
  std::string computer;
  unsigned options_revision = 0;  // It grows whenever the options are changed on the website.
};

struct ServerOptions {
  Options options;
  std::optional<unsigned> revision;
};

// An assignment that the server has reserved for us, but that gimpsd cannot run. It must be given back.
struct Unusable {
  std::string aid;
  std::string reason;
};

struct HeldCount {
  unsigned count = 0;
};

struct IssuedAid {
  std::string aid;
};

struct Reply {
  ServerCode code = ServerCode::failed_contact;
  std::string detail;  // the server's words, or why the contact failed; empty for plain success
  // With ServerCode::ok this is always what request.h names for the request; otherwise it is empty.
  std::variant<std::monostate, Registration, ServerOptions, Assignment, Unusable, HeldCount, IssuedAid> content;
  std::chrono::seconds retry_after{0};  // the least wait that the server asked for
  unsigned proof_power = 0;             // If not 0, it overrides the settings until a PRP test comes without one.
};

// Reads the body of a reply with HTTP status 200. Never throws for bad input.
Reply parse_reply(const Request& request, std::string_view body);

// Returns words for the log, such as "access denied (9): Untrusted versions are excluded".
std::string describe(const Reply& reply);

}  // namespace gimpsd::primenet
