// The finished proofs in proofs/, and the parity that is kept for each in parity/ until the server has it.
#pragma once

#include <filesystem>

#include "daemon/store/records.h"

namespace gimpsd::store {

// The file of the result's proof in any folder of proofs, and in the state folder's own.
std::filesystem::path proof_in(const std::filesystem::path& folder, const ResultRecord& record);
std::filesystem::path proof_path(const std::filesystem::path& state, const ResultRecord& record);

// Writes the parity of a sound proof that has none. False if there was nothing to do, which is quickly found.
bool protect_proof(const std::filesystem::path& state, const ResultRecord& record);

// Whether the file has the MD5 that its result names, if need be after being mended.
bool repair_proof(const std::filesystem::path& state, const ResultRecord& record);

// Copies the proof to the archive, if there is one, and removes it unless it proves a discovery.
void retire_proof(const std::filesystem::path& state, const std::filesystem::path& archive, const ResultRecord& record);

// Removes the parity of proofs that the user has taken away.
void remove_unused_parity(const std::filesystem::path& state);

}  // namespace gimpsd::store
