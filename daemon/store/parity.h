// Parity data that repairs a proof which is damaged while it waits for its upload. By then the test's residues are
// deleted, so making the proof again would take the whole test.
//
// The file is cut into blocks of 4 KiB, each with a CRC-32 that shows whether it is damaged. Block i belongs to group i
// mod G, and the XOR of each group is kept, so any one block of a group can be rebuilt from the others. There is a
// group for every 32 blocks. The parity thus takes 3% of the file's size, and repairs scattered bit errors or one
// damaged stretch of up to that size.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gimpsd::store {

void write_parity(const std::filesystem::path& parity_file, std::string_view content);

// Returns the content as it was when its parity was written, or nothing if the damage is too great or the parity is
// lost.
std::optional<std::string> mend(std::string damaged, const std::filesystem::path& parity_file);

}  // namespace gimpsd::store
