// Handles a server's refusal of a result or a proof. The cause may be a temporary fault of the server, so the item is
// offered again a few times over some days, and only then held for the operator.
#pragma once

#include <string>
#include <vector>

#include "daemon/service/common/async_store.h"
#include "daemon/service/common/setup.h"

namespace gimpsd::service {

// Logs what will happen, and returns the change that records it. There must be at least one record, and all must have
// the same delivery state and the same number of refusals.
AsyncStore::Change after_refusal(const Setup& setup, const std::vector<store::ResultRecord>& records,
                                 const std::string& detail, Date date);

}  // namespace gimpsd::service
