#include "primenet/next_step.h"

#include <optional>

namespace gimpsd::primenet {
namespace {

using enum ServerCode;

constexpr NextStep with_alert(Step step) { return {step, true}; }

// Handles the codes that concern this computer or the server as a whole, and so mean the same after any request.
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

// The meaning of every other code depends on the request.
struct StepForRequest {
  ServerCode code;
  RequestHistory so_far;

  // Repeating a request does not help if it is denied, or has a bad parameter or preference. Any other code gets
  // `step`.
  NextStep otherwise(Step step) const {
    const bool refused = code == access_denied || code == invalid_parameter || code == invalid_work_type;
    return refused ? with_alert(Step::hold) : NextStep{step};
  }
  // A denied registration concerns the whole computer. Any other denial may concern only one kind of work or result.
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
      case no_assignment:  // The server answers so if it has the result already.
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

}  // namespace gimpsd::primenet
