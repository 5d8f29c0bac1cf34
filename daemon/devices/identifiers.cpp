#include "daemon/devices/identifiers.h"

#include <pwd.h>
#include <unistd.h>

#include <regex>

#include "daemon/common/user_folders.h"
#include "daemon/devices/machine.h"

namespace gimpsd {

std::vector<std::string> local_names() {
  const std::string host = host_name();
  std::vector<std::string> names{host, host.substr(0, host.find('.')), environment("SUDO_USER")};
  if (const passwd* user = ::getpwuid(::getuid())) names.emplace_back(user->pw_name);  // NOLINT(concurrency-mt-unsafe)
  return names;
}

std::string without_identifiers(const std::string& text, const std::vector<std::string>& names) {
  std::string pattern = R"([\w.~-]*/[\w.~-][^\s:"']*)"                           // a path
                        R"(|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})"             // a UUID
                        R"(|\b([\da-f]{4,8}:)?[\da-f]{2}:[\da-f]{2}\.[0-7]\b)";  // a PCI address
  for (const std::string& name : names) {
    if (!name.empty()) pattern += "|\\b" + std::regex_replace(name, std::regex(R"(\W)"), R"(\$&)") + "\\b";
  }
  return std::regex_replace(text, std::regex(pattern, std::regex::icase), "<removed>");
}

}  // namespace gimpsd
