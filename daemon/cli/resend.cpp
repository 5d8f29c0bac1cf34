// `gimpsd resend`: releases held results and proofs. It writes to the database, which a running service watches.
#include <fmt/core.h>

#include "daemon/cli/commands.h"
#include "daemon/store/database.h"
#include "daemon/store/state_folder.h"

namespace gimpsd::cli {

Exit resend(const CommonOptions& common) {
  const std::filesystem::path file = common.dir / store::database_name;
  if (!exists(file)) throw std::invalid_argument(fmt::format("the service has never run in {}", common.dir.string()));
  store::Database database(file);
  bool any = false;
  for (store::ResultRecord& record : database.open_results()) {
    if (!record.is_held()) continue;
    const bool only_proof = record.delivery == store::Delivery::proof_held;
    record.delivery = only_proof ? store::Delivery::to_upload : store::Delivery::to_send;
    database.save(record);
    print_line(fmt::format("Released the {} of the {}", only_proof ? "proof" : "result", describe(record.assignment)));
    any = true;
  }
  if (!any) print_line("Nothing is held");
  return Exit::done;
}

}  // namespace gimpsd::cli
