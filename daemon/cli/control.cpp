// The commands that control the running service. `add` and `resend` also work on the folder of one that is stopped.
#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "daemon/cli/commands.h"
#include "daemon/cli/restore_ownership.h"
#include "daemon/cli/running_service.h"
#include "daemon/cli/typed_work.h"
#include "daemon/common/append_lines.h"
#include "daemon/common/log.h"
#include "daemon/store/database.h"
#include "daemon/store/state_folder.h"

namespace gimpsd::cli {
namespace {

namespace fs = std::filesystem;
using control::Verb;

Exit print(const std::optional<control::Reply>& reply, const CommonOptions& common) {
  std::istringstream lines(text_of(reply, common));
  for (std::string line; std::getline(lines, line);) print_line(log::sanitized(line));
  return Exit::done;
}

// Asks the running service. If the system's service denies us access and we have a state folder of our own, the command
// goes to that folder instead.
std::optional<control::Reply> ask_if_ours(const CommonOptions& common, const control::Command& command) {
  try {
    return ask_service(common, command);
  } catch (const control::Forbidden&) {
    if (!store::has_database(common.dir)) throw;
    return control::ask(common.dir, command);
  }
}

}  // namespace

Exit order(const CommonOptions& common, Verb verb, const std::vector<uint32_t>& exponents) {
  return print(ask_service(common, {.verb = verb, .devices = common.devices, .exponents = exponents}), common);
}

Exit add(const CommonOptions& common, const std::string& typed) {
  const std::string work = boost::trim_copy(typed);
  if (common.devices.size() > 1) throw std::invalid_argument("a line goes to one queue; give --device once");
  if (work.find_first_of("\r\n") != std::string::npos) throw std::invalid_argument("add one line at a time");
  const primenet::Assignment assignment = read_work(work);
  const std::string line = work_line(work);
  const auto reply = ask_if_ours(common, {.verb = Verb::add, .devices = common.devices, .line = line});
  if (reply || !common.devices.empty()) return print(reply, common);  // Only the service knows a device's section.

  const fs::path file = folder_of_service(common) / store::addition_names.front();
  store::make_state_folder(file.parent_path());
  const RestoreOwnership keeper(file.parent_path());
  append_lines(file, line + '\n');
  print_line(fmt::format("No service is running, so the {} waits in {}", describe(assignment), file.string()));
  return Exit::done;
}

Exit resend(const CommonOptions& common, const std::vector<uint32_t>& exponents) {
  if (const auto reply = ask_if_ours(common, {.verb = Verb::resend, .exponents = exponents}))
    return print(reply, common);
  const fs::path folder = folder_of_service(common);
  if (!store::has_database(folder))
    throw std::invalid_argument(fmt::format("the service has never run in {}", folder.string()));
  const RestoreOwnership keeper(folder);
  print_line(store::Database(folder / store::database_name).release_held(exponents));
  return Exit::done;
}

}  // namespace gimpsd::cli
