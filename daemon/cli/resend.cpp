// `gimpsd resend`: releases held results and proofs in the database, for when no service answers on its socket.
#include <fmt/core.h>

#include "daemon/cli/commands.h"
#include "daemon/store/database.h"
#include "daemon/store/state_folder.h"

namespace gimpsd::cli {

Exit resend(const CommonOptions& common) {
  const std::filesystem::path file = common.dir / store::database_name;
  if (!exists(file)) throw std::invalid_argument(fmt::format("the service has never run in {}", common.dir.string()));
  print_line(store::Database(file).release_held());
  return Exit::done;
}

}  // namespace gimpsd::cli
