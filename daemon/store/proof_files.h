// The finished proofs in proofs/, and the parity that is kept for each in parity/ until the server has it.
#pragma once

#include <filesystem>

#include "daemon/store/records.h"

namespace gimpsd::store {

// The path of a result's proof: in the given folder, or in the state folder's proofs/.
std::filesystem::path proof_in(const std::filesystem::path& folder, const ResultRecord& record);
std::filesystem::path proof_path(const std::filesystem::path& state, const ResultRecord& record);

// Writes the parity of a sound proof that has none. Returns false, without reading the proof, if there is nothing to
// do.
bool protect_proof(const std::filesystem::path& state, const ResultRecord& record);

// Repairs the proof from its parity if necessary. Returns whether the file now has the MD5 that its result names.
bool repair_proof(const std::filesystem::path& state, const ResultRecord& record);

// Copies the proof to the archive, if there is one, and removes it unless it proves a discovery.
void retire_proof(const std::filesystem::path& state, const std::filesystem::path& archive, const ResultRecord& record);

// Removes the parity of proofs that the user has taken away.
void remove_unused_parity(const std::filesystem::path& state);

}  // namespace gimpsd::store
