// Reads and writes whole files. Replacing a file is atomic: a crash or a full disk leaves either the old content or the
// new. Failures throw std::filesystem::filesystem_error, which names the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace gimpsd {

// A file is secret if it holds assignment IDs (AIDs) or the computer's GUID. It gets mode 0600, or 0660 if its folder
// gives the group more rights than others, which shows that the group is trusted. For example, a folder with mode 0750
// or 0775 gives 0660, and one with 0755 gives 0600.
enum class Secrecy { none, secret };

// Removes the permissions that a secret file must not have. Does nothing if the file is missing or is another user's.
void make_secret(const std::filesystem::path& path);

// Reads from the offset to the end of the file.
std::string read_file(const std::filesystem::path& path, uint64_t offset = 0);

// Writes and syncs a temporary file beside the path, renames it and syncs the folder. Creates the folder if necessary.
void replace_file(const std::filesystem::path& path, std::string_view content, Secrecy secrecy = Secrecy::none);

// Like replace_file(), but calls `still_wanted` just before the rename. If that returns false, the old file is kept and
// false is returned.
bool replace_file_if(const std::filesystem::path& path, std::string_view content, Secrecy secrecy,
                     const std::function<bool()>& still_wanted);

// Renames within one file system, and syncs the new folder, which it creates if need be.
void move_file(const std::filesystem::path& from, const std::filesystem::path& to);

// Appends and syncs. A crash or a full disk can leave a part of the content.
void append_file(const std::filesystem::path& path, std::string_view content, Secrecy secrecy = Secrecy::none);

}  // namespace gimpsd
