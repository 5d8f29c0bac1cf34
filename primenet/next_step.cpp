#include "primenet/next_step.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace gimpsd::primenet {
namespace {

using enum ServerCode;

constexpr NextStep with_alert(Step step) { return {step, true}; }

// The codes that are about us or the server, and mean the same after any request.
std::optional<NextStep> after_common_code(ServerCode code, bool registering, RequestHistory so_far) {
  // Registering again is no remedy for a registration that was refused.
  const bool refreshed = so_far.refreshed || registering;
  const NextStep new_guid_once = with_alert(so_far.changed_guid ? Step::stop : Step::new_guid);
  switch (code) {
    case server_busy:
    case database_corrupt:
    case database_full:
      return NextStep{Step::back_off};
    case invalid_version:
    case invalid_transaction:
    case invalid_user:
    case obsolete_client:
      return with_alert(Step::stop);
    case unregistered_cpu:  // Assignments may not survive a new GUID, so the old one gets a second chance.
      return refreshed ? new_guid_once : NextStep{Step::refresh};
    case cpu_identity_mismatch:
      return new_guid_once;
    case stale_cpu_info:
    case cpu_configuration_mismatch:
      return NextStep{refreshed ? Step::back_off : Step::refresh};
    default:
      return std::nullopt;
  }
}

// Every other code is read in the light of its request.
struct StepForRequest {
  ServerCode code;
  RequestHistory so_far;

  // A request that is denied, or has a refused parameter or preference, will fare no better until somebody mends it.
  NextStep otherwise(Step step) const {
    const bool refused = code == access_denied || code == invalid_parameter || code == invalid_work_type;
    return refused ? with_alert(Step::hold) : NextStep{step};
  }
  // Only here does a denial concern the whole computer. Elsewhere it may be of one kind of work or of result.
  NextStep after_registering() const {
    return code == access_denied ? with_alert(Step::stop) : otherwise(Step::back_off);
  }
  NextStep after_asking_for_work() const {
    return code == failed_contact ? NextStep{Step::recover} : otherwise(Step::no_work);
  }

  NextStep operator()(const RegisterComputer&) const { return after_registering(); }
  NextStep operator()(const SetOptions&) const { return after_registering(); }
  NextStep operator()(const GetWork&) const { return after_asking_for_work(); }
  NextStep operator()(const GetCert&) const { return after_asking_for_work(); }
  NextStep operator()(const RecoverWork&) const { return after_asking_for_work(); }

  NextStep operator()(const RegisterWork&) const {
    const bool refused = code == invalid_parameter || code == no_assignment || code == invalid_assignment_type;
    return refused ? with_alert(Step::run_unregistered) : otherwise(Step::back_off);
  }

  NextStep operator()(const ReportProgress&) const {
    if (code == invalid_assignment_key && so_far.work_begun) return with_alert(Step::register_again);
    if (code == invalid_assignment_key || code == work_no_longer_needed) return {Step::drop_work};
    return otherwise(code == failed_contact ? Step::back_off : Step::skip);
  }

  NextStep operator()(const ReportResult& report) const {
    switch (code) {
      case no_assignment:  // the answer to a result that was sent before
      case work_no_longer_needed:
        return {Step::done};
      case invalid_assignment_key:
        return report.without_aid ? with_alert(Step::hold) : NextStep{Step::resend_without_aid};
      case invalid_result_type:
      case illegal_residue:
        return with_alert(Step::hold);
      default:
        return otherwise(Step::back_off);
    }
  }

  NextStep operator()(const Unreserve&) const {
    return code == invalid_assignment_key ? NextStep{Step::done} : otherwise(Step::back_off);
  }
};

}  // namespace

NextStep next_step(const Request& request, const Reply& reply, RequestHistory so_far) {
  if (reply.code == ok) {
    return std::holds_alternative<Unusable>(reply.content) ? with_alert(Step::give_back) : NextStep{Step::done};
  }
  return after_common_code(reply.code, std::holds_alternative<RegisterComputer>(request), so_far)
      .value_or(std::visit(StepForRequest{reply.code, so_far}, request));
}

std::chrono::milliseconds backoff(std::chrono::milliseconds first, unsigned failures, double random,
                                  std::chrono::seconds retry_after) {
  using namespace std::chrono;
  const double factor = std::min(std::exp2(std::max(failures, 1U) - 1), 60.0) * (1 + random / 4);
  return std::max<milliseconds>(ceil<milliseconds>(first * factor), std::min<seconds>(retry_after, hours(24)));
}

std::optional<std::chrono::milliseconds> wait_after_refusal(std::chrono::milliseconds first, unsigned refusals) {
  constexpr std::array factors{60, 240, 960, 2880};
  if (refusals > factors.size()) return std::nullopt;
  return first * factors.at(refusals - 1);
}

}  // namespace gimpsd::primenet
