// Parity that mends a proof which is damaged while it waits for its upload. By then its residues are gone, and to make
// it again would take the whole test.
//
// The file is cut into blocks of 4 KiB, each with a CRC-32 that shows whether it is damaged. Block i belongs to group
// i mod G, and the XOR of each group is kept, so any one block of a group follows from the others. There is a group for
// every 32 blocks: the parity takes 3% of the file, and mends a run of damage as long as that, or scattered bits.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gimpsd::store {

void write_parity(const std::filesystem::path& parity_file, std::string_view content);

// The content as it was when its parity was written. Nothing if the damage is too great, or the parity is lost too.
std::optional<std::string> mend(std::string damaged, const std::filesystem::path& parity_file);

}  // namespace gimpsd::store
