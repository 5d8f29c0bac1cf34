// `gimpsd identity`: tells gimpsd whether a state folder on a new machine was moved or copied, or which GUID it should
// take. PrimeNet identifies a computer by its GUID, so two running folders must never share one.
#include <fmt/core.h>
#include <boost/algorithm/string/case_conv.hpp>

#include "daemon/cli/commands.h"
#include "daemon/cli/restore_ownership.h"
#include "daemon/devices/machine.h"
#include "daemon/store/state_folder.h"
#include "daemon/store/store.h"
#include "primenet/mersenne_ca.h"
#include "primenet/server_text.h"

namespace gimpsd::cli {
namespace {

// Makes a copied folder a new computer, and leaves the assignments and results to the original. The account is cleared
// last: until then the folder contacts nobody, so an interrupted command can be repeated.
void start_afresh(store::Store& store) {
  const store::Snapshot found = store.take_snapshot(store::Store::Depth::quick);
  store.folder().edit_worktodo([](primenet::Worktodo& worktodo) {
    return worktodo.comment_out(
        [](const primenet::Assignment& line) { return !line.aid.empty() || mersenne_ca::hands_out(line); });
  });
  for (const store::ResultRecord& record : *found.open_results) {
    if (record.delivery >= store::Delivery::uploaded || record.is_held_as_a_prime()) continue;
    const bool sent = record.delivery >= store::Delivery::to_upload;
    store.set_delivery(record.id, sent ? store::Delivery::proof_held : store::Delivery::held, store::held_as_a_copy);
  }
  store.edit_account([](store::Account& account) { account = {}; });
}

}  // namespace

Exit identity(const CommonOptions& common, const IdentityOptions& options) {
  if (!options.moved && !options.copied && !primenet::is_hex128(options.guid)) {
    throw std::invalid_argument("--guid must be 32 hex digits");
  }
  const RestoreOwnership keeper(common.dir);
  store::StateFolder folder(common.dir, read_settings(common));
  store::Database database(common.dir / store::database_name);
  store::Store store(database, folder);
  const std::string machine = this_machine().name;

  if (!options.guid.empty()) {
    const std::string guid = boost::to_lower_copy(options.guid);
    store.edit_account([&](store::Account& account) {
      account.take_guid(guid, machine);
      account.former_guid.clear();
      account.recover_all = true;
    });
    print_line("The next run takes that computer's place, and recovers its assignments");
  } else if (database.account().guid.empty()) {
    print_line("This folder has never contacted PrimeNet, so there is nothing to settle");
  } else if (options.moved) {
    store.edit_account([&](store::Account& account) {
      account.machine = machine;
      account.gpus.clear();
    });
    print_line("This machine carries on with the folder's assignments. Do not run the old one again");
  } else {
    start_afresh(store);
    print_line("This machine will register as a new computer. The original's assignments are commented out");
  }
  return Exit::done;
}

}  // namespace gimpsd::cli
