#include "daemon/service/servers/refusal.h"

#include "daemon/common/log.h"

namespace gimpsd::service {

AsyncStore::Change after_refusal(const Setup& setup, const std::vector<store::ResultRecord>& records,
                                 const std::string& detail, Date date) {
  using store::Delivery;
  const store::ResultRecord& first = records.front();
  const std::string what = fmt::format("The {} of the {}{}", first.undelivered_part(), describe_step(first.assignment),
                                       records.size() > 1 ? fmt::format(", with {} more,", records.size() - 1) : "");
  if (const auto wait = setup.retry_policy().after_refusals(first.refusals + 1)) {
    log::warning("{} is refused: {}. It is kept, and offered again in {}", what, detail, log::duration(wait->count()));
    const std::time_t retry_at = date.unix_time + std::chrono::ceil<std::chrono::seconds>(*wait).count();
    return [records, detail, retry_at](store::Store& store) {
      for (const store::ResultRecord& record : records) store.set_refused(record.id, detail, retry_at);
    };
  }
  log::error("{} is refused again: {}. It is kept, and held until `gimpsd resend`", what, detail);
  const Delivery held = first.delivery == Delivery::to_upload ? Delivery::proof_held : Delivery::held;
  return [records, held, detail](store::Store& store) {
    for (const store::ResultRecord& record : records) store.set_delivery(record.id, held, detail);
  };
}

}  // namespace gimpsd::service
