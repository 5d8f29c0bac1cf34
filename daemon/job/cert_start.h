// A CERT squares a start value that comes from PrimeNet, and cannot run until that value is stored in its folder.
#pragma once

#include <gmpxx.h>

#include <string_view>

#include "daemon/job/folder.h"

namespace gimpsd::job {

// Takes the value in the byte form in which it is downloaded. Throws std::invalid_argument if it has the wrong size or
// is zero, and std::filesystem::filesystem_error if it cannot be written.
void store_cert_start(const primenet::Assignment& assignment, const Folders& folders, std::string_view bytes);

bool has_cert_start(const primenet::Assignment& assignment, const Folders& folders);

// Throws std::invalid_argument if the value is missing or damaged. A damaged file is removed, so that it is downloaded
// again.
mpz_class read_cert_start(const primenet::Assignment& assignment, const Folders& folders);

}  // namespace gimpsd::job
