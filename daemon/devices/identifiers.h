// Removes what identifies a machine or its owner from text that is to be shared, such as a compiler's log.
#pragma once

#include <string>
#include <vector>

namespace gimpsd {

// The names of this host and of the user who runs the process.
std::vector<std::string> local_names();

// Replaces each path, UUID and PCI address, and each of the names where it is a whole word, by "<removed>".
std::string without_identifiers(const std::string& text, const std::vector<std::string>& names);

}  // namespace gimpsd
