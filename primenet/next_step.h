// Decides what the client does after each reply from PrimeNet. It is a pure function of the request, the reply and what
// has been tried before, so its test is a table.
//
// A result can stand for weeks of work, so no reply, known or unknown, makes us discard one.
#pragma once

#include <chrono>

#include "primenet/reply.h"
#include "primenet/request.h"

namespace gimpsd::primenet {

enum class Step {
  // After any request
  done,      // The request need not be repeated. For a result, record the server's words and upload any proof.
  back_off,  // End this contact, and repeat the request after a back-off.
  refresh,   // Register again under the same GUID, send all options, and then repeat the request.
  new_guid,  // Do the same under a new GUID.
  stop,      // End all contact until one more try after stopped_wait. Computing goes on.
  hold,      // Put this request off for a long time, alert the user, and go on with other requests.

  // After asking for work
  no_work,    // Ask again after no_work_wait. Requests for CERTs and for other work do not delay each other.
  recover,    // Back off. Work may have been reserved for us, so use RecoverWork before asking again.
  give_back,  // Unreserve the Unusable assignment, and then go on as for no_work.

  // After registering work
  run_unregistered,  // Mark the line N/A, and run it without an AID.

  // After reporting progress
  skip,            // Go on with other requests, and report again later.
  drop_work,       // Remove the line, but keep any checkpoint.
  register_again,  // The AID is void. Finish the work, and try RegisterWork for a new AID.

  // After reporting a result
  resend_without_aid,
};

struct NextStep {
  Step step = Step::done;
  bool alert = false;  // The user must be told.
  bool operator==(const NextStep&) const = default;
};

// What has happened before this reply. It keeps a remedy from being repeated without end.
struct RequestHistory {
  bool refreshed = false;     // The request is being repeated after Step::refresh or Step::new_guid.
  bool changed_guid = false;  // Step::new_guid has been taken once, however long ago.
  bool work_begun = false;    // The request reports progress on work that has begun.
};

[[nodiscard]] NextStep next_step(const Request& request, const Reply& reply, RequestHistory so_far = {});

inline constexpr std::chrono::hours no_work_wait{1};
inline constexpr std::chrono::hours no_cert_wait{3};  // the same for GetCert
inline constexpr std::chrono::hours stopped_wait{24};

}  // namespace gimpsd::primenet
