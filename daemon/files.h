// Whole files, read and replaced so that a crash or a full disk leaves the old content or the new.
// Failures throw std::filesystem::filesystem_error, which names the path and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace gimpsd {

std::string read_file(const std::filesystem::path& path);

// Writes beside the path, syncs, renames and syncs the folder, which it creates if need be.
void replace_file(const std::filesystem::path& path, std::string_view content);

// Renames within one file system, and syncs the new folder, which it creates if need be.
void move_file(const std::filesystem::path& from, const std::filesystem::path& to);

// The same, unless `still_wanted`, which is asked just before the rename, says no. Returns its answer.
bool replace_file_if(const std::filesystem::path& path, std::string_view content,
                     const std::function<bool()>& still_wanted);

// Appends and syncs. A crash or a full disk can leave a part of the content.
void append_file(const std::filesystem::path& path, std::string_view content);

}  // namespace gimpsd
