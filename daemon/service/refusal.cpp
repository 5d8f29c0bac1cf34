#include "daemon/service/refusal.h"

#include "daemon/log.h"

namespace gimpsd::service {

Clerk::Change after_refusal(const Setup& setup, const store::ResultRecord& record, const std::string& detail,
                            Date date) {
  using store::Delivery;
  const std::string what = fmt::format("The {} of the {}", record.undelivered_part(), describe_step(record.assignment));
  if (const auto wait = primenet::wait_after_refusal(setup.first_wait(), record.refusals + 1)) {
    log::warning("{} is refused: {}. It is kept, and offered again in {}", what, detail,
                 log::duration(Seconds(*wait).count()));
    const std::time_t retry_at = date.unix_time + std::chrono::ceil<std::chrono::seconds>(*wait).count();
    return [id = record.id, detail, retry_at](store::Store& store) { store.set_refused(id, detail, retry_at); };
  }
  log::error("{} is refused again: {}. It is kept, and held until `gimpsd resend`", what, detail);
  const Delivery held = record.delivery == Delivery::to_upload ? Delivery::proof_held : Delivery::held;
  return [id = record.id, held, detail](store::Store& store) { store.set_delivery(id, held, detail); };
}

}  // namespace gimpsd::service
