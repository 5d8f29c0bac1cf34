// What to do after each reply, and how long to wait: values in, a decision out.
// A result can stand for weeks of work, so no reply, known or unknown, makes us discard it.
#pragma once

#include <chrono>
#include <optional>

#include "primenet/reply.h"
#include "primenet/request.h"

namespace gimpsd::primenet {

enum class Step {
  // After any request
  done,      // it needs no repeating. For a result this is final: record the detail and offer the proof
  back_off,  // end this contact, and repeat the request after backoff()
  refresh,   // register again under the same GUID, send all options, then repeat the request
  new_guid,  // the same under a new GUID
  stop,      // end all contact but one try after stopped_wait; computing goes on
  hold,      // put this message off for long, say so, and carry on with the others

  // After asking for work
  no_work,    // ask for this kind again after no_work_wait; the other kind is not delayed
  recover,    // back off; work may have been reserved, so use RecoverWork before asking again
  give_back,  // Unreserve the Unusable, then as no_work

  // After registering work
  run_unregistered,  // mark the line N/A and run it

  // After reporting progress
  skip,            // go on with this contact, and report again at the next
  drop_work,       // remove the line, keeping any checkpoint
  register_again,  // the AID is void: finish the work, and try RegisterWork for a new one

  // After reporting a result
  resend_without_aid,
};

struct NextStep {
  Step step = Step::done;
  bool alert = false;  // the user must be told
  bool operator==(const NextStep&) const = default;
};

// What has been tried already, so that no remedy is repeated without end.
struct RequestHistory {
  bool refreshed = false;     // the request is being repeated after Step::refresh or Step::new_guid
  bool changed_guid = false;  // Step::new_guid has been taken, however long ago
  bool work_begun = false;    // of a progress report
};

[[nodiscard]] NextStep next_step(const Request& request, const Reply& reply, RequestHistory so_far = {});

inline constexpr std::chrono::hours no_work_wait{1};
inline constexpr std::chrono::hours no_cert_wait{3};  // in its place for GetCert
inline constexpr std::chrono::hours stopped_wait{24};

// The wait after so many failures in a row, from 1: `first`, doubling up to 60 times that. `random`, in [0, 1), adds up
// to a quarter, so that the hosts of a farm drift apart. The server's Retry-After is obeyed, up to a day.
[[nodiscard]] std::chrono::milliseconds backoff(std::chrono::milliseconds first, unsigned failures, double random,
                                                std::chrono::seconds retry_after = {});

// The wait after the server has refused a result or a proof so many times, from 1: 60, 240, 960 and 2,880 times
// `first`, which by default is from an hour to two days. Nothing after that, when it is held for the operator.
[[nodiscard]] std::optional<std::chrono::milliseconds> wait_after_refusal(std::chrono::milliseconds first,
                                                                          unsigned refusals);

}  // namespace gimpsd::primenet
