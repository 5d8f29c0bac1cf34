// The names by which jobs and their files are known.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "primenet/assignment.h"

namespace gimpsd::job {

// The job's folder within work/, as "prp-9973" or "tf-9973-40-41": that of the first step. Assignments with one name
// share their files, so run one at a time.
std::string name(const primenet::Assignment& assignment);

// That of the last step, which stays the same while the line is worked off. It tells whether two lines are for the same
// work, however much factoring each asks for first.
std::string last_name(const primenet::Assignment& assignment);

// The exponent in such a name, or 0 if it is none.
uint32_t exponent_in(const std::string& name);

// Where in a folder this proof is, or is to be put: <p>-<power>.proof. The proofs of a number and of its cofactors
// would share that name, so one that finds it taken by another's gets a tag.
std::filesystem::path proof_file(const std::filesystem::path& folder, uint32_t exponent, unsigned power,
                                 const primenet::Factors& known_factors);

}  // namespace gimpsd::job
