// A job of trial factoring: the search of one range of bits, with its checkpoints and its progress.
#pragma once

#include <filesystem>

#include "daemon/job/job_context.h"

namespace gimpsd::job {

// Searches all of the range, whatever it finds on the way. On a stop it saves, and then throws Stopped.
primenet::TrialFactoringResult trial_factor(JobContext& context, primenet::BitRange bits);

// How far the checkpoint in the folder is, from 0 to 1.
double trial_factoring_fraction(const std::filesystem::path& folder, uint32_t exponent, primenet::BitRange bits);

}  // namespace gimpsd::job
