// What follows when the server refuses a result or a proof. The cause may be a passing fault of the server's, so it is
// offered again a few times over some days, and only then held for the operator.
#pragma once

#include <string>
#include <vector>

#include "daemon/service/common/async_store.h"
#include "daemon/service/common/setup.h"

namespace gimpsd::service {

// Logs what will happen, and returns the change that records it. The records, of which there is at least one, are
// at the same point of their way and have been refused equally often.
AsyncStore::Change after_refusal(const Setup& setup, const std::vector<store::ResultRecord>& records,
                                 const std::string& detail, Date date);

}  // namespace gimpsd::service
