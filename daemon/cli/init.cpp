// `gimpsd init`: writes a first settings file.
#include <fmt/core.h>

#include "daemon/cli/commands.h"
#include "daemon/common/files.h"
#include "daemon/store/state_folder.h"

namespace gimpsd::cli {

Exit init(const CommonOptions& common, const std::string& user) {
  if (!config::is_primenet_name(user)) throw std::invalid_argument(fmt::format("--user must be {}", config::name_rule));
  const std::filesystem::path file = common.settings_file();
  if (std::filesystem::exists(file)) {
    throw std::invalid_argument(fmt::format("{} exists already: edit it, or remove it first", file.string()));
  }
  if (common.config.empty()) store::make_state_folder(common.dir);
  replace_file(file, config::example_settings(user));
  print_line(fmt::format("Wrote {}", file.string()));
  // A file named with --config may be meant for another user's service, whose state folder is not known here.
  const std::string worktodo =
      common.config.empty() ? (common.dir / store::worktodo_name).string() : "worktodo.txt in its state folder";
  print_line(user.empty() ? fmt::format("gimpsd is offline until it names a PrimeNet user, and works from {}", worktodo)
                          : fmt::format("`gimpsd run` will get its work from PrimeNet, as {}", user));
  return Exit::done;
}

}  // namespace gimpsd::cli
