// Whole files, read and replaced so that a crash or a full disk leaves the old content or the new.
// Failures throw std::filesystem::filesystem_error, which names the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace gimpsd {

// A file that holds assignment keys or the GUID is secret. Others may not use it, and its group only if its folder
// allows the group more than others, as modes 0750 and 0775 do and 0755 does not.
enum class Secrecy { none, secret };

// Takes from a file the permissions that a secret one may not have. One that is absent or another user's is left.
void make_secret(const std::filesystem::path& path);

// From the offset to the end.
std::string read_file(const std::filesystem::path& path, uint64_t offset = 0);

// Writes beside the path, syncs, renames and syncs the folder, which it creates if need be.
void replace_file(const std::filesystem::path& path, std::string_view content, Secrecy secrecy = Secrecy::none);

// The same, unless `still_wanted`, which is asked just before the rename, says no. Returns its answer.
bool replace_file_if(const std::filesystem::path& path, std::string_view content, Secrecy secrecy,
                     const std::function<bool()>& still_wanted);

// Renames within one file system, and syncs the new folder, which it creates if need be.
void move_file(const std::filesystem::path& from, const std::filesystem::path& to);

// Appends and syncs. A crash or a full disk can leave a part of the content.
void append_file(const std::filesystem::path& path, std::string_view content, Secrecy secrecy = Secrecy::none);

}  // namespace gimpsd
