// The names of jobs and of their files. A job is known by its name throughout the service.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "primenet/assignment.h"

namespace gimpsd::job {

// The name of the assignment's first step, such as "prp-9973" or "tf-9973-40-41". It is also the name of the job's
// folder in work/. Assignments with the same name share their files, so only one of them may run at a time.
std::string name(const primenet::Assignment& assignment);

// The name of the last step, which stays the same while the line is worked off. It shows whether two lines are for the
// same work, however much factoring each asks for first.
std::string last_name(const primenet::Assignment& assignment);

// The end of a name that distinguishes work on a cofactor: a dash and a hash of the known factors. It is empty if there
// are none.
std::string cofactor_suffix(const primenet::Assignment& assignment);

// Returns the exponent in a job's name, or 0 if the text is not such a name.
uint32_t exponent_in(const std::string& name);

// Returns the path that this proof has, or is to get, in a folder. It is normally <p>-<power>.proof. If the proof of
// the same number with other known factors already has that name, a hash of the known factors is added.
std::filesystem::path proof_file(const std::filesystem::path& folder, uint32_t exponent, unsigned power,
                                 const primenet::Factors& known_factors);

}  // namespace gimpsd::job
